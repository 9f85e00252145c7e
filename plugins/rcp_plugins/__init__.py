"""Built-in allocators beyond RCP, and the Dask executor."""
