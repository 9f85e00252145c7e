"""The campaign file, and all SQL."""
