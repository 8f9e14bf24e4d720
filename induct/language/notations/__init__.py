"""The printers. Each to_NAME.py is a notation, and has a function `export`, which takes a program."""
