"""Data models, one to a file."""
