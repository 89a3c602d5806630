"""Rollerslam, a ball game on skates. `rules.py` and `judge.py` are the places to start reading."""
