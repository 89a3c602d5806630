"""Policies: random, scripted and trained, all behind Stable-Baselines3's `predict`."""

from ..envs.core.engine.players import Policy

__all__ = ["Policy"]
