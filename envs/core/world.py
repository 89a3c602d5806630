"""What a world gives the engine. Nothing here knows of any one world, or of any adapter."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from ...errors import BotyardError, class_place, unknown
from .actions import ActionForm, ActionSet, nearest_rows
from .controls import Controls
from .features import FeatureForm
from .jit import Kernel, kernel, kernel_set
from .layout import Layout
from .options import GENERAL_FORMS, Config
from .records import Array, Record
from .rng import Rng

if TYPE_CHECKING:
    from .render.canvas import Canvas

__all__ = ["ActionForm", "FeatureForm", "Kernels", "ObservationForm", "Renderer", "Seat", "World"]

Options = TypeVar("Options", bound=Config)


@kernel
def no_turn(game: Any, seat: int, rng: Rng) -> None:
    """Where all seats move at once, everything happens in `step`."""


@kernel_set
class Kernels(NamedTuple):
    """The rules. `game` is one row of the arrays that `World.blueprint` declares."""

    #: (game, rng): begin a new episode, whatever the row held before.
    reset: Kernel
    #: (game, rng): carry out the seats' actions or, in a turn-based world, close the round.
    step: Kernel
    #: (game, seat) -> bool: false once the episode has terminated for this seat.
    in_game: Callable[..., bool]
    #: (game, seat) -> number: all that the seat has earned. The reward is the change in it.
    points: Callable[..., float]
    #: (game, seat, metrics): write the running metrics.
    measure: Kernel
    #: (game, seat, rng): carry out one seat's action. Only a turn-based world has it.
    turn: Kernel = no_turn


@dataclass(frozen=True)
class ObservationForm:
    """One way for a seat to observe.

    Args:
        layout: Names the parts of the observation, and gives their bounds.
        observe: The kernel that writes it.
    """

    layout: Layout
    #: (game, seat, observation): write all of the observation, and change nothing else.
    observe: Kernel


class Seat(NamedTuple):
    """A place in the game for one agent.

    Args:
        group: The kind of agent, such as "hunter".
        side: Its team.
    """

    #: The agent is named `<group>_<number within the group>`.
    group: str
    #: Seats on the learner's side are its `others`, and the rest its `opponents`.
    side: int = 0


class Renderer(Protocol):
    def draw(self, game: Any, steps: int) -> "Canvas":
        """Draw one row. The canvas may be the same one each time."""


class World(ABC, Generic[Options]):
    """One task with its options settled. It holds no state: a simulation does.

    The docstring of each of our worlds gives its `Goal:`, `Observation:`, `Actions:`, `Reward:` and
    `Ending:`, from which each id's page is made. A line such as `Ending if game="lap":` or
    `Reward if wumpus_players:` holds only for ids with that option.

    Args:
        task_id: The id that it was made for.
        config: Its options, already checked.
    """

    config_type: type[Options]
    kernels: Kernels
    #: Names the metrics. Each is stored as a float; one declared `bool` is reported as a share.
    metrics: type[Record]
    #: How many points make a reward of 1.
    points_per_reward: float = 1.0
    #: The seat that `gym.make` gives the learner.
    learner: int = 0
    render_modes: ClassVar[tuple[str, ...]] = ("human", "rgb_array")
    render_fps: float = 10

    # `building.build_world` sets these.
    controls = Controls()
    #: The worlds that ranges or a list of stages draw from. Without those, there are none.
    variants: "tuple[World[Any], ...]" = ()
    task_options: Mapping[str, Any] = MappingProxyType({})
    given_options: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, task_id: str, config: Options) -> None:
        self.task_id = task_id
        self.config = config

    @abstractmethod
    def seats(self) -> list[Seat]:
        """List the seats, in turn order."""

    @abstractmethod
    def blueprint(self) -> Any:
        """Declare the state, as a named tuple of `per_row` and `shared` arrays.

        It must not depend on the forms, since the seats of one game may use different ones.
        """

    @abstractmethod
    def observation_form(self) -> ObservationForm:
        """Return the observation that the options choose."""

    @abstractmethod
    def action_form(self) -> ActionForm:
        """Return the actions that the options choose."""

    def renderer(self) -> Renderer:
        """Make a renderer. Import it here, so that pygame loads only when something is drawn.

        A world without one can be played and trained on, but not drawn.
        """
        raise BotyardError(f"{class_place(type(self))} has no renderer(), so it cannot be drawn")

    @property
    def has_renderer(self) -> bool:
        """Whether it can be drawn."""
        return type(self).renderer is not World.renderer

    def text(self, game: Any) -> str:
        """Print one row, for a world that lists the render mode "ansi".

        Args:
            game: One row of the state.
        """
        raise BotyardError(f"{class_place(type(self))} has no text(), so it cannot be printed")

    def overview_form(self) -> ObservationForm | None:
        """The view for central critics. Without one, they get all observations side by side."""
        return None

    def feature_forms(self) -> Mapping[str, FeatureForm]:
        """Name the features that can be made from `observation_form`. The usual ones come first."""
        return {}

    def metric_bounds(self, steps: float) -> Mapping[str, tuple[float, float]]:
        """Return the least and the most that the learner's side can end on, for some metrics.

        A report's intervals stay within these. "return" and "length" may be among them.

        Args:
            steps: The most steps that an episode is given, which may be infinite.
        """
        return {}

    def level_stage(self, game: Any) -> Any:
        """Return a level that has just been reset as a stage, in a world that has stages.

        Args:
            game: One row of the state.
        """
        raise BotyardError(f"{self.task_id} has no stages")

    def options_enclosing(self, variants: Sequence[Self]) -> Mapping[str, Any] | None:
        """Return the options of a generated level with room for each of some stages, if any.

        Args:
            variants: This world, and one for each of the other stages.
        """
        return None

    def convert_actions(self, actions: Array, obs: Array, source: Self) -> Array:
        """Return a baseline's actions in this world's `action_form`, for `expert_action`.

        On a GPU it is given arrays that take NumPy's common calls, as long as each row is treated
        by itself. Make new arrays with `like=actions`.

        Args:
            actions: One for each row of `obs`, in the action form of `source`.
            obs: What the baseline observed, in the observation form of `source`.
            source: This world, in the baseline's forms.
        """
        raise BotyardError(
            f"the baseline of {self.task_id} plays in the forms {source.config.forms()}, and its "
            f"actions cannot be turned into those of {self.config.forms()}"
        )

    def plain_percepts(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Return the named values that a plain agent's `act(percepts)` gets.

        Args:
            fields: Each field of one observation, as a Python number or nested lists.
        """
        return fields

    def other_action_enums(self, obs: Array) -> tuple[type, ...]:
        """Return the enums that name a seat's actions otherwise than its `action_form` does.

        Args:
            obs: What the seat observes.
        """
        return ()

    def flat_choices(self, actions: Array) -> Array:
        """Return the flat action that is most like each of some actions, for `expert_action`.

        Args:
            actions: One to a row, in this world's `action_form`.
        """
        table = self.flat_actions()
        assert table is not None
        return nearest_rows(table, actions)

    def flat_actions(self) -> Array | None:
        """Return the rows that flat actions choose from, or None where there is no such table."""
        return self.action_set().table

    def action_set(self) -> ActionSet:
        """Return what a seat gives: `action_form`, made flat or fewer by the options."""
        config = self.config
        return ActionSet(self.action_form(), config.is_flat, config.general_forms.get("choices"))

    def source(self) -> Self:
        """Return this world in the observation that its features, if any, are made from."""
        if getattr(self.config, "observation", None) == "features":
            default = self.with_forms({"observation": type(self.config)().observation})  # type: ignore[attr-defined]
            if default.feature_forms():
                return default
        return self.with_forms({"features": None}) if self.config.general_forms else self

    def features_name(self) -> str | None:
        """Name the features that the options choose. `observation="features"` is the usual ones."""
        name, source = self.config.general_forms.get("features"), self.source()
        own, theirs = (world.config.forms().get("observation") for world in (self, source))
        if name is None and own == theirs:
            return None
        forms = source.feature_forms()
        names = [*forms]
        if own != theirs and not forms[names[0]].layout.has_shape_of(source.observation_layout()):
            del names[1:]  # no others can be made from the usual ones
        if name not in (None, *names):
            where = f"{self.task_id} with observation={own!r}"
            choice = f"choose from {', '.join(names)}" if names else "it has none"
            raise BotyardError(f"features={name!r} cannot be made in {where}; {choice}")
        return name or names[0]

    def feature_form(self) -> FeatureForm | None:
        """Return the features that the options choose, if any."""
        name = self.features_name()
        return self.source().feature_forms()[name] if name else None

    def observation_layout(self) -> Layout:
        """Name the parts of what a seat is given: its features, or else its observation."""
        return (self.feature_form() or self.observation_form()).layout

    def unrepeated(self) -> Self:
        """Return the same world, for a seat that is asked at each of its steps."""
        world = copy.copy(self)
        world.controls = replace(self.controls, action_repeat=1)
        return world

    def agent_names(self) -> list[str]:
        """Name the agent of each seat."""
        counts: dict[str, int] = {}
        names = []
        for seat in self.seats():
            counts[seat.group] = counts.get(seat.group, -1) + 1
            names.append(f"{seat.group}_{counts[seat.group]}")
        return names

    def with_forms(self, forms: Mapping[str, Any]) -> Self:
        """Return the same world, observed and played in other forms.

        Args:
            forms: New values for some of the options in `Config.FORMS`.
        """
        for name in forms.keys() - {*self.config.forms(), *GENERAL_FORMS}:
            if (name, forms[name]) not in (("actions", "flat"), ("actions", None)):
                raise unknown("form", name, self.config.forms())
        world = copy.copy(self)
        world.config = self.config.changed(**forms)
        return world
