"""Conserved quantities: what stays constant while its parts change."""
