"""The Wumpus world. `rules.py` is the place to start reading."""
