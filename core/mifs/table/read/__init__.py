"""Bytes to cells. It knows how a file is written, and nothing of the roles of its columns."""
