"""Cells and files into count tables and ratings.

A file goes by way of a Setup: `proposing` fills one in and may be wrong, the user sees it, and
`applying` does exactly what it says. A worksheet function cannot show a Setup, so `ranges` uses
all the cells that it is given, or refuses. Both take their doubts from `checks`.
"""
