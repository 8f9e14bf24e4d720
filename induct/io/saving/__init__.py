"""Keeps work as versioned JSON."""
