"""Running a world: the simulation, the batch on top of it, and the policies in its seats."""
