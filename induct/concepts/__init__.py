"""Concepts: what the members of a set have in common, as in yes/no puzzles and the odd one out."""
