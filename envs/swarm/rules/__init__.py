"""The rules that all three tasks share: the order of a tick, and how robots move."""
