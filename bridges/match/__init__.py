"""The Rollerslam match server, its viewer page, and its clients."""
