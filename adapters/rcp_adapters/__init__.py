"""The built-in adapters. Each registers through an entry point, as any other would."""
