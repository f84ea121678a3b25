"""A convolutional network over whole chains."""
