"""The training rows as the search sees them: bins, terms, cuts and evidence."""
