"""The one reader of tables."""
