"""Worker processes, which run adapters, and their supervision."""
