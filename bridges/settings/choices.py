"""What the Settings dialog chooses, and what that means in a world's options."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, Self

from ...envs.core.engine.simulation import Simulation
from ...envs.core.rng import fresh_seeds
from ...envs.wumpus.generate.export import cave_of
from ...make import make_world
from ...stages.wumpus import Cave

#: The options that say which cave it is. A new cave keeps all the others.
CAVE_CHOICES = ("size", "traps", "trap_probability", "wumpuses", "arrow", "randomize", "stage")


class CaveHost(Protocol):
    """A running program whose cave can be read and replaced."""

    @property
    def largest(self) -> int:
        """The most fields a side that its world takes."""

    @property
    def start(self) -> Cave:
        """The present cave, as it began."""

    def game(self) -> Any:
        """The present state."""

    def change_cave(self, choices: Mapping[str, Any]) -> None:
        """Begin the cave of some `CAVE_CHOICES`, or raise a `BotyardError` and change nothing."""


class Settings(NamedTuple):
    """The dialog's fields. Each is named as the world's option is."""

    size: int
    traps: int
    wumpuses: int
    arrow: bool

    @classmethod
    def of(cls, cave: Cave) -> Self:
        return cls(max(cave.rows, cave.columns), len(cave.traps), len(cave.wumpuses), cave.arrow)

    @classmethod
    def random(cls, largest: int) -> Self:
        """Draw as `randomize=True` does, until the size is at most `largest`."""
        simulation = Simulation(make_world("Wumpus-v0", randomize=True), compiled=False)
        while True:
            simulation.reset(int(fresh_seeds(1)[0]))
            if (drawn := cls.of(cave_of(simulation.game()))).size <= largest:
                return drawn


def cave_to_save(host: CaveHost) -> Cave:
    """The game as it stands or, while no hunter is in it, the cave as it began."""
    standing = cave_of(host.game(), host.start.gold)
    return standing if standing.hunters else host.start


def with_cave(options: Mapping[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
    """Replace those of the options that say which cave it is."""
    return {name: value for name, value in options.items() if name not in CAVE_CHOICES} | {
        **choices
    }
