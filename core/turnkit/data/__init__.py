"""Sequences, labelled data sets, and the ways to split them."""
