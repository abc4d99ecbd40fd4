"""Where the stories come from: bAbI's files, TFDS, or a generator."""
