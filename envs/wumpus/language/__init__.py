"""The cave in words, for language models."""
