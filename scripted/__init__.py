"""Scripted baselines. They are kernels too, and see only what a learner sees."""
