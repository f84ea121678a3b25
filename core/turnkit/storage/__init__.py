"""Files that hold data only, so that opening one runs no code."""
