"""Benchmarks and reproductions. They are not part of the installed package."""
