"""A comparison as tables, sentences, figures and files."""
