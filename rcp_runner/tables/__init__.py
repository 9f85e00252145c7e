"""Tables of results as CSV: the one reader and the one writer."""
