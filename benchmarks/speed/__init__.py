"""How fast botyard steps, draws, starts and learns."""
