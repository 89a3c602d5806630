"""The Erebus rescue maze."""
