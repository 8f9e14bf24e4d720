"""What is built on searches: the version space, validation and capacity."""
