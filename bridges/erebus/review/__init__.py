"""What shows a team how a game went: its losses, its map, a replay, and a comparison."""
