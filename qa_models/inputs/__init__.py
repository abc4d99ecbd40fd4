"""Private: what both models read through. Data sources, word vectors and tables of questions."""
