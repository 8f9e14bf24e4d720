"""Where algebra replaces search: least squares and simplification."""
