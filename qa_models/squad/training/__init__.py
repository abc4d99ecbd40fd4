"""Examples -> varied batches -> a trained reader with fitted scores."""
