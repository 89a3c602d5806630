"""The keyboard plays one seat of any task."""
