"""Reading a table of counts, with its headings and totals."""
