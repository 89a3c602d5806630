"""Drawing, for every world: a canvas, and a window to show it in."""
