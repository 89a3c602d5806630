"""What a player observes: the full vector, the features made of it, and a picture."""
