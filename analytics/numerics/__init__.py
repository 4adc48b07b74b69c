"""Array algorithms that the methods share."""
