"""Equations of motion: differential equations and maps, from trajectories."""
