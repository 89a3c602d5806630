"""What a world gives the engine. Nothing here knows of any one world, or of any adapter."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from ...errors import BotyardError, unknown
from . import flat
from .controls import Controls
from .jit import Kernel, kernel, kernel_set
from .layout import Layout
from .options import Config
from .records import Array, Record
from .rng import Rng

if TYPE_CHECKING:
    from .render.canvas import Canvas

Options = TypeVar("Options", bound=Config)
ActionSpace = spaces.Discrete | spaces.MultiDiscrete | spaces.Box


@kernel
def no_turn(game: Any, seat: int, rng: Rng) -> None:
    """Where all seats move at once, everything happens in `step`."""


@kernel
def no_mask(game: Any, seat: int, mask: Array) -> None:
    """Every action stays allowed."""


@kernel_set
class Kernels(NamedTuple):
    """The rules. `game` is one row of the arrays that `World.blueprint` declares."""

    #: (game, rng): begin a new episode, whatever the row held before.
    reset: Kernel
    #: (game, rng): carry out the seats' actions or, in a turn-based world, close the round.
    step: Kernel
    #: (game, seat) -> bool: false once the episode has terminated for this seat.
    in_game: Kernel
    #: (game, seat) -> number: all that the seat has earned. The reward is the change in it.
    points: Kernel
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


@dataclass(frozen=True)
class ActionForm:
    """One way for a seat to act.

    Args:
        space: The actions allowed.
        submit: The kernel that stores one.
        idle: The action that does least.
        mask: The kernel that says which actions make sense.
        flat: The actions that `actions="flat"` chooses from.
        flat_mask: The kernel that says which of those make sense.
    """

    space: ActionSpace
    #: (game, seat, action): store a checked action, a flat array of floats, for the next step.
    submit: Kernel
    idle: ArrayLike
    #: (game, seat, mask): write which actions make sense. The mask starts as all ones.
    mask: Kernel = no_mask
    #: The actions, one to a row, that `actions="flat"` chooses from. By default, all of them.
    flat: ArrayLike | None = None
    #: Like `mask`, with a flag for each row of `flat`.
    flat_mask: Kernel = no_mask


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

    @abstractmethod
    def renderer(self) -> Renderer:
        """Make a renderer. Import it here, so that pygame loads only when something is drawn."""

    def text(self, game: Any) -> str:
        """Print one row, for a world that lists the render mode "ansi".

        Args:
            game: One row of the state.
        """
        raise NotImplementedError

    def overview_form(self) -> ObservationForm | None:
        """The view for central critics. Without one, they get all observations side by side."""
        return None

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

    def flat_actions(self) -> Array | None:
        """Return the rows that flat actions choose from, or None where there is no such table."""
        form = self.action_form()
        if not self.config.is_flat or (
            form.flat is None and isinstance(form.space, spaces.Discrete)
        ):
            return None
        table = flat.every_action(form.space) if form.flat is None else np.array(form.flat, float)
        return table.reshape(len(table), -1)

    def flat_choices(self, actions: Array) -> Array:
        """Return the flat action that is most like each of some actions, for `expert_action`.

        Args:
            actions: One to a row, in this world's `action_form`.
        """
        table = self.flat_actions()
        assert table is not None
        return flat.nearest_rows(table, actions)

    def action_form_in_use(self) -> ActionForm:
        """Return `action_form`, made into one `Discrete` if the options say `actions="flat"`."""
        form, table = self.action_form(), self.flat_actions()
        if table is None:
            return form
        submit = flat.submit_from(tuple(map(tuple, table.tolist())), form.submit)
        idle = flat.nearest_rows(table, np.array(form.idle, float))[0]
        return ActionForm(spaces.Discrete(len(table)), submit, idle, form.flat_mask)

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
        for name in forms.keys() - self.config.forms().keys():
            if (name, forms[name]) not in (("actions", "flat"), ("actions", None)):
                raise unknown("form", name, self.config.forms())
        world = copy.copy(self)
        world.config = self.config.changed(**forms)
        return world
