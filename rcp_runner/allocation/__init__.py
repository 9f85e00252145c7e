"""Choosing the next pair: numpy and scipy, no I/O."""
