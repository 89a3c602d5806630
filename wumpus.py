"""The names of the Wumpus world: `from botyard.wumpus import Action, Heading, Percept`."""

from .envs.wumpus.state import Action, Heading, Percept

__all__ = ["Action", "Heading", "Percept"]
