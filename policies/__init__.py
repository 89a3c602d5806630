"""Policies: random, scripted and trained, all behind Stable-Baselines3's `predict`."""

from ..envs.core.players import Policy

__all__ = ["Policy"]
