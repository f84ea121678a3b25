"""Recipes: TOML that assembles components into a predictor."""
