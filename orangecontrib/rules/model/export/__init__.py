"""A model for those who have no Orange.

`description` makes it plain data, which is the JSON. `scoring` turns that into a table of cases
for each condition, and writes out the resolution's formula. The SQL, the Python and the workbook
are made of those two.
"""
