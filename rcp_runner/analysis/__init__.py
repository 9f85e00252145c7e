"""Turns rows into answers, and never writes."""
