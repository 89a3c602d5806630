"""The set-up that evaluating and recording share: a task, a policy, and who else plays."""

import dataclasses
from typing import Any

import numpy as np

from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player
from ...errors import BotyardError
from ...make import Seating, make_world
from ...policies import loading
from ...policies.run_folder import names_code

QUICK_SEAT_STEPS = 300_000
USUAL_VALUES = 1000  # in an observation; pictures have far more, and are slow to make
CLOCKED_STEPS = 3000  # a guess, for a task that ends by its own clock


class EvaluationSetup:
    """A task, with a policy seated on the learner's side.

    The policy plays every seat of that side, unless `others=` leaves it just one.
    A run that was trained beside `others` gets them again, unless the option is given.
    """

    def __init__(self, env_id: str, policy: Any, options: dict[str, Any]) -> None:
        self.options = dict(options)  # as they are played
        self.seating, options = Seating.split(options, opponents="scripted")
        has_limit = Seating().step_limit(env_id) is not None
        if has_limit and self.seating.step_limit(env_id) is None:
            raise BotyardError("without max_episode_steps, an episode might never end")
        world = make_world(env_id, **options)
        self.seats, _ = self.seating.assign(world)
        self.policy = loading.load(policy, world, self.seats)
        self.world = world.with_forms(getattr(self.policy, "forms", {}))
        forms = self.world.config.forms()
        self.options |= {name: forms[name] for name in forms.keys() & options.keys()}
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

    def runner(self, rows: int) -> "EpisodeRunner":
        batch = self.seating.batch(self.world, rows, autoreset="disabled")
        return EpisodeRunner(batch, Player(self.policy, self.seats))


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
        actions = self.player.decide(batch.obs, batch.episodes, batch.action_mask, playing)
        self.player.write(batch.validator(batch.num_envs * batch.num_seats), actions)
        return actions

    def play(self, seed: int) -> dict[str, Any]:
        """Return each metric for each row, as the mean over the side's seats."""
        self.batch.reset(seed)
        while not self.is_over:
            self.decide()
            self.batch.advance()
        return {name: np.mean(values, axis=1) for name, values in self.batch.metrics.items()}
