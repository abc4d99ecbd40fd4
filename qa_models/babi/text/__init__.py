"""Text to tokens, to stories of ids, to arrays. No Keras."""
