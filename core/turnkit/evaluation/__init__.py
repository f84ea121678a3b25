"""Scoring models, cross-validating recipes, and saying which differences are real."""
