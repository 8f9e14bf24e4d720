"""Writes a table again, with some cells filled in."""
