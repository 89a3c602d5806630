"""Scoring a policy, and timing a task."""
