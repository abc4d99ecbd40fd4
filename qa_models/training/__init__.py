"""Private: the one training loop, run folders, devices and TensorBoard summaries."""
