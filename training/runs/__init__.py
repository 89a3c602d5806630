"""Runs and their folders: planning, training, resuming, sweeping, plotting and exporting."""
