"""Word vectors and pretrained encoders, from the hub or a file."""
