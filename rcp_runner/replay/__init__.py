"""Compares allocators on recorded results, whose means stand in for the truth."""
