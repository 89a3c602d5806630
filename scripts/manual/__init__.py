"""The generators of the manual's pages, which scripts/reference.py runs."""
