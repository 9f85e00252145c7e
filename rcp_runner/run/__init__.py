"""The coordinator: one invocation, from start-up to its ending."""
