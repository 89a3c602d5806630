"""The rules: `cycle.py` plays a cycle, `judge.py` keeps the score, `control.py` seats agents."""
