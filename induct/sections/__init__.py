"""What induct reports, as rows, tables and formulas; and their renderers for text, HTML and JSON."""
