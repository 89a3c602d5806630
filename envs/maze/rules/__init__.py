"""The rules of Erebus: how the robot moves, and how the referee scores a game and a map."""
