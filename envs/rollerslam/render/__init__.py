"""Pictures of a match. Only this package loads pygame."""
