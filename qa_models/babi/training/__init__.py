"""Batches, and the job that hands them to the training loop."""
