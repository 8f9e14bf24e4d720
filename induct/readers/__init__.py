"""Turns what people type and save into problems."""
