"""What the widgets draw with: colours, text and lines, and a table."""
