"""Plane geometry, and the measures and zones of the rink."""
