"""Making a level: the arena that the options ask for, and where the robots start in it."""
