"""Rollerslam, a ball game on skates. Start reading at `rules/cycle.py` and `rules/judge.py`."""
