"""The Flask application: HTTP in and out, and nothing else."""
