"""Numbers only: numpy and scipy, no I/O."""
