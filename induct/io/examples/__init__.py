"""Readers of exact examples: puzzles, sequences, literals, JSON and tables."""
