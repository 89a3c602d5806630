"""Making levels: checked once from the options, and then drawn for each episode."""
