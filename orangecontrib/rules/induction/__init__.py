"""The mathematics, on plain arrays. Imports neither Orange nor Qt."""
