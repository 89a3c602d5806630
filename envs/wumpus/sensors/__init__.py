"""What a player senses, and its notes of what it has sensed."""
