"""Measures asking a folder. Each module is a command: `python -m experiments.documents.pooled`."""
