"""Predicted secondary structure and dihedral angles."""
