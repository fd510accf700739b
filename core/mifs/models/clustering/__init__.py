"""Clusters of features that resemble each other, and the importance of each cluster."""
