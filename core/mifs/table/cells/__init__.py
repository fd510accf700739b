"""Cells to numbers and dates."""
