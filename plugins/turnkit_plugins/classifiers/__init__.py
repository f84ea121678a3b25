"""Classifiers, and wrappers around them."""
