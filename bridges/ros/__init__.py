"""The Wumpus simulator's ROS 1 node, and a client for it."""
