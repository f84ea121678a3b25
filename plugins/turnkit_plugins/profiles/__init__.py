"""Sequence profiles: read from files, or made by PSI-BLAST."""
