"""What a run settles before any match: its names, and whether its results would be comparable."""
