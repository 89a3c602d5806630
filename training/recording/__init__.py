"""Frames, GIFs and videos of a policy at play."""
