"""The seven infrared channels of a robot, which measure distances and carry messages."""
