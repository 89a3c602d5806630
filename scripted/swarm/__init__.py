"""The Jasmine SDK, and the baselines that are written on it."""

from .beeclust import Beeclust
from .street import Street
from .wander import Wander

__all__ = ["Beeclust", "Street", "Wander"]
