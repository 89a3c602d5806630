"""The process that holds a game, and runs or serves its controller."""
