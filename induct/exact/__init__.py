"""The task of explaining exact examples, and its strategies."""
