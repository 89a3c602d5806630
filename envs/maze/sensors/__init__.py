"""What the robot senses, and the map that is drawn from it."""
