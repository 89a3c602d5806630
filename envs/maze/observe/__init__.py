"""What the robot observes. Lengths are metres, and a vector on the robot is (ahead, left)."""
