"""The rules that all tasks share: the order of a tick, and how robots move."""
