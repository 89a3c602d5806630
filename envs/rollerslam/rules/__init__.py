"""The rules: `cycle.py` plays one cycle, and `judge.py` keeps the score and the time."""
