"""The reader of SyGuS."""
