"""Grading a class's agents, and showing botyard's objects in notebooks."""
