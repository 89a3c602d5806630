"""Running controllers that were written for the Erebus simulator, without Webots."""
