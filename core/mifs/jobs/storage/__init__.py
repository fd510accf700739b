"""Where the bytes of tables and files lie: a folder, a bucket, or PostgreSQL."""
