"""Pictures of the maze from above. Importing `renderer` loads pygame."""
