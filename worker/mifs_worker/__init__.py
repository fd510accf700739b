"""The Celery worker, which claims, runs and records jobs, and the reconciler."""
