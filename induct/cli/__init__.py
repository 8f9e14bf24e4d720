"""The `induct` command."""
