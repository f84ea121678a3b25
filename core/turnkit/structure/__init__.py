"""Observed turns, secondary structure and angles from PDB, mmCIF and DSSP files."""
