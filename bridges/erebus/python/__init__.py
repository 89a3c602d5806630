"""What a Python controller imports. It needs Python 3.9 and nothing else, not even botyard."""
