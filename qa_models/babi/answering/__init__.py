"""From a network's logits to answers, and their scores."""
