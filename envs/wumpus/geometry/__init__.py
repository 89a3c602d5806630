"""Headings and neighbours on the grid of the cave."""
