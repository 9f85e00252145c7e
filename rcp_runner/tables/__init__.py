"""Tables of results and of features: the one reader and the one writer."""
