"""The engine that every world runs on. It imports no world."""
