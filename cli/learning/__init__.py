"""The commands that make, tune, draw and export trained policies, and their data."""
