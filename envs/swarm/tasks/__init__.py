"""The tasks, each with its rewards, its ending and its metrics."""
