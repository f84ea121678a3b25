"""Fitting a recipe, and the one path by which every command predicts."""
