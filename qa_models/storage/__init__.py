"""A run folder: its config, identity, hashes and formats."""
