"""Compiling a loop for NVIDIA's GPUs. It needs numba-cuda, but no card."""
