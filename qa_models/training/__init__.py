"""The one training loop, with its checkpoints, optimizer, devices and TensorBoard summaries."""
