"""Some seats in forms of their own: their features, their choices, and both as a group."""
