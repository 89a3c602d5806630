"""Frames, GIFs, videos and replay pages of a policy at play."""
