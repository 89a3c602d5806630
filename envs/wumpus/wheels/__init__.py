"""NanoBot's body: its measurements, its state, and how it moves."""
