"""How a player acts: its orders, and each form of action."""
