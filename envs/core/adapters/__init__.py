"""The Gymnasium and PettingZoo APIs, each a view of a batch."""
