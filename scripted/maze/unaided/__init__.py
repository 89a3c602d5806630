"""Baselines for the grid that get no map, plan or mask from the env: only its raw sensors."""
