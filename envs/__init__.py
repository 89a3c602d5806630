"""The simulators: one folder per world, behind one core."""
