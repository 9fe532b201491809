"""Reports: a self-contained page, figures, tables and a methods paragraph."""
