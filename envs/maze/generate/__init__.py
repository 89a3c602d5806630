"""Making a level: at random or from a stage, and back into a stage."""
