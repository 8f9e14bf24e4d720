"""Sequences: exact algebra for the common kinds, and the exact search for the rest."""
