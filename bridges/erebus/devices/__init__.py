"""The robot's devices. A controller in any language reaches these, by tag and by name."""
