"""Mazes: the stages of the Erebus rescue world."""

from .maze import Curve, Floor, FreeWall, Maze, Obstacle, Shape, Side, Tile, Token

__all__ = ["Curve", "Floor", "FreeWall", "Maze", "Obstacle", "Shape", "Side", "Tile", "Token"]
