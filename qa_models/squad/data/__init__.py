"""SQuAD's files, its official scores, its TFDS builder, and the generator of samples."""
