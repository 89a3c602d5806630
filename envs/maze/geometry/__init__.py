"""The grid of tiles and nodes, and the shapes that stand on it."""
