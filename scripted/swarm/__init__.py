"""The Jasmine SDK, the baselines that are written on it, and the reflexes."""

from .beeclust import Beeclust
from .gossip import Gossip
from .guide import Guide
from .reflexes import AggregateReflex, DecideReflex, GoalStreetReflex, StreetReflex, VoteReflex
from .street import Street
from .tracker import Tracker
from .voter import Voter
from .wander import Wander

__all__ = [
    "AggregateReflex",
    "Beeclust",
    "DecideReflex",
    "GoalStreetReflex",
    "Gossip",
    "Guide",
    "Street",
    "StreetReflex",
    "Tracker",
    "VoteReflex",
    "Voter",
    "Wander",
]
