"""The hypothesis space: types, operators, grammars, programs and their printers."""
