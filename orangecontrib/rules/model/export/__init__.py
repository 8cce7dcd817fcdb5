"""A model for those who have no Orange.

`description` makes it plain data, which is the JSON. `scoring` turns that into a table of cases
for each condition, from which the SQL, the Python and the workbook are written.
"""
