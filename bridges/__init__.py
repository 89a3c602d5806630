"""Bridges from the worlds to the outside: other programs, networks and the keyboard."""
