"""For each task of the suite: what it claims to need, and the policies that try without it."""
