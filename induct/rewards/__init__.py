"""The task of finding the program with the most reward."""
