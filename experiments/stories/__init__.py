"""Trains and measures the shipped `stories`. `train` and `score` are commands."""
