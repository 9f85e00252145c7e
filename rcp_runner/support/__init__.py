"""What every room needs, and none of them owns."""
