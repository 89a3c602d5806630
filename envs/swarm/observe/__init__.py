"""What a robot observes, in each form, and the view for central critics."""
