"""Walls, discs and rays, and the bins through which a robot finds its neighbours."""
