"""The set-up that evaluating and recording share: a task, a policy, and who else plays."""

import dataclasses
from typing import Any

import numpy as np

from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player
from ...errors import BotyardError, brief
from ...make import Seating, make_world
from ...policies import loading
from ...policies.compiled import CompiledPolicy
from ...policies.run_folder import names_code

#: Options that describe the wrappers of an SB3 model, and not the task.
MODEL_OPTIONS = ("vecnormalize", "frame_stack")
QUICK_SEAT_STEPS = 300_000
USUAL_VALUES = 1000  # in an observation; pictures have far more, and are slow to make
CLOCKED_STEPS = 3000  # a guess, for a task that ends by its own clock


class EvaluationSetup:
    """A task, with a policy seated on the learner's side.

    The policy plays every seat of that side, unless `others=` leaves it just one.
    A run that was trained beside `others` gets them again, unless the option is given, and a
    model likewise its `action_repeat`. A form that the policy cannot play in is refused, unless
    `keeps_forms` lets it play in its own.
    """

    def __init__(
        self,
        env_id: str,
        policy: Any,
        options: dict[str, Any],
        deterministic: bool = True,
        keeps_forms: bool = False,
    ) -> None:
        if not isinstance(deterministic, bool | np.bool_):
            raise BotyardError(f"deterministic must be true or false, not {brief(deterministic)}")
        self.options, self.deterministic = dict(options), bool(deterministic)  # as they are played
        self.seating, options = Seating.split(options, opponents="scripted")
        wrappers = {name: options.pop(name) for name in MODEL_OPTIONS if name in options}
        has_limit = Seating().step_limit(env_id) is not None
        if has_limit and self.seating.step_limit(env_id) is None:
            raise BotyardError("without max_episode_steps, an episode might never end")
        world = make_world(env_id, **options)
        self.seats, _ = self.seating.assign(world)
        self.policy = loading.load(policy, world, self.seats, **wrappers)
        self.is_baseline = isinstance(self.policy, CompiledPolicy)
        if (
            "action_repeat" not in options
            and (held := getattr(self.policy, "action_repeat", 1)) > 1
        ):
            self.options["action_repeat"] = held
            world = make_world(env_id, **options, action_repeat=held)
        #: The world in the forms of the options, and in those of the policy.
        self.asked_world, self.world = world, world.with_forms(getattr(self.policy, "forms", {}))
        asked, forms = world.config.forms(), self.world.config.forms()
        #: The forms among the options that the policy does not play in.
        self.unused = [name for name in asked if name in options and asked[name] != forms.get(name)]
        if not keeps_forms:
            self.require_forms()
        self.options |= {name: forms.get(name) for name in asked.keys() & options.keys()}
        if "others" not in self.options and (others := getattr(self.policy, "others", None)):
            if names_code(others):
                raise BotyardError(
                    f"{policy} was trained beside {others!r}, and loading that runs code; "
                    "if you trust it, name it yourself as the option others"
                )
            self.options["others"] = others
            self.seating = dataclasses.replace(self.seating, others=others)
            try:
                self.seats, _ = self.seating.assign(world)
            except BotyardError as error:
                raise BotyardError(
                    f"{policy} was trained beside a policy that cannot play here, "
                    f"so set the option others: {error}"
                ) from None

    def require_forms(self) -> None:
        for name in self.unused:
            own, asked = (w.config.forms().get(name) for w in (self.world, self.asked_world))
            raise BotyardError(
                f"{Player(self.policy, self.seats)} plays only with {name}={own!r}, "
                f"so it cannot be given {name}={asked!r}; leave that option out"
            )

    def runner(self, rows: int) -> "EpisodeRunner":
        batch = self.seating.batch(self.world, rows, autoreset="disabled")
        return EpisodeRunner(batch, Player(self.policy, self.seats, self.deterministic))


def quick_episodes(env_id: str, options: dict[str, Any]) -> int:
    """How many episodes give a rough figure within a second or two."""
    setup = EvaluationSetup(env_id, "idle", options)
    world, steps = setup.world, setup.seating.step_limit(env_id) or CLOCKED_STEPS
    effort = len(world.seats()) * steps * -(-world.observation_form().layout.size // USUAL_VALUES)
    return min(max(QUICK_SEAT_STEPS // effort, 8), 1000)


class EpisodeRunner:
    """Plays one episode in each row of a batch, to its end."""

    def __init__(self, batch: Batch, player: Player) -> None:
        self.batch, self.player = batch, player

    @property
    def is_over(self) -> bool:
        return bool(self.batch.episodes["is_over"].all())

    def decide(self) -> Any:
        """Write the policy's actions into the batch, for `batch.advance()`, and return them."""
        batch = self.batch
        playing = batch.alive & ~batch.episodes["is_over"][:, None]
        actions = self.player.decide(
            batch.obs, batch.episodes, batch.action_mask, playing, batch.simulation
        )
        self.player.write(batch.validator(batch.num_envs * batch.num_seats), actions)
        return actions

    def play(self, seed: int | list[int]) -> dict[str, Any]:
        """Return each metric for each row, as the mean over the side's seats."""
        self.batch.reset(seed)
        while not self.is_over:
            self.decide()
            self.batch.advance()
        return {name: np.mean(values, axis=1) for name, values in self.batch.metrics.items()}
