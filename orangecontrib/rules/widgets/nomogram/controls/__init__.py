"""The boxes beside the nomogram, and its dialog."""
