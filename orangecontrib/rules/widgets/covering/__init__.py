"""The views of Sequential Covering."""
