"""Pictures and text of a cave."""
