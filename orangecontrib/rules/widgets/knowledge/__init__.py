"""CN2 EVC Rules' table of what the user knows about the columns."""
