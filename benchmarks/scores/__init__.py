"""What the baselines and the trained policies score."""
