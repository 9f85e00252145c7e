"""A campaign: its configuration, its store and the loop that runs it."""
