"""All that a plugin implements or receives."""
