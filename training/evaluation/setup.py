"""A policy on the learner's side of a task: the setting for evaluating and for recording."""

from typing import Any

import numpy as np

from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player
from ...errors import BotyardError
from ...make import batch_of, make_world, seat_players, step_limit
from ...policies import loading

QUICK_SEAT_STEPS = 300_000
USUAL_VALUES = 1000  # in an observation; pictures have far more, and are slow to make
CLOCKED_STEPS = 3000  # a guess, for a task that ends by its own clock


class EvaluationSetup:
    """The policy plays every seat on the learner's side, unless `others=` leaves it just one.

    A run that was trained beside `others` gets them again, unless the option is given.
    """

    def __init__(self, env_id: str, policy: Any, options: dict[str, Any]) -> None:
        self.options = dict(options)  # as they are played
        options = dict(options)
        names = ("others", "opponents", "max_episode_steps")
        self._settings = {name: options.pop(name, None) for name in names}
        if self._settings["opponents"] is None:
            self._settings["opponents"] = "scripted"
        has_limit = step_limit(env_id, None) is not None
        if has_limit and step_limit(env_id, self._settings["max_episode_steps"]) is None:
            raise BotyardError("without max_episode_steps, an episode might never end")
        world = make_world(env_id, **options)
        self.seats, _ = seat_players(world, self._settings["others"], self._settings["opponents"])
        self.policy = loading.load(policy, world, self.seats)
        self.world = world.with_forms(getattr(self.policy, "forms", {}))
        forms = self.world.config.forms()
        self.options |= {name: forms[name] for name in forms.keys() & options.keys()}
        if "others" not in self.options and (others := getattr(self.policy, "others", None)):
            self.options["others"] = self._settings["others"] = others
            try:
                self.seats, _ = seat_players(world, others, self._settings["opponents"])
            except BotyardError as error:
                raise BotyardError(
                    f"{policy} was trained beside a policy that cannot play here, "
                    f"so set the option others: {error}"
                ) from None

    def runner(self, rows: int) -> "EpisodeRunner":
        batch = batch_of(self.world, rows, autoreset="disabled", **self._settings)
        return EpisodeRunner(batch, Player(self.policy, self.seats))


def quick_episodes(env_id: str, options: dict[str, Any]) -> int:
    """How many episodes give a rough figure within a second or two."""
    steps = step_limit(env_id, options.get("max_episode_steps")) or CLOCKED_STEPS
    world = EvaluationSetup(env_id, "idle", options).world
    effort = len(world.seats()) * steps * -(-world.observation_form().layout.size // USUAL_VALUES)
    return min(max(QUICK_SEAT_STEPS // effort, 8), 1000)


class EpisodeRunner:
    """One episode in each row of a batch, played to its end."""

    def __init__(self, batch: Batch, player: Player) -> None:
        self.batch, self.player = batch, player

    @property
    def is_over(self) -> bool:
        return bool(self.batch.episodes["is_over"].all())

    def decide(self) -> None:
        batch = self.batch
        actions = self.player.decide(batch.obs, batch.episodes)
        self.player.write(batch.validator(batch.num_envs * batch.num_seats), actions)

    def play(self, seed: int) -> dict[str, Any]:
        """Return each metric for each row, as the mean over the side's seats."""
        self.batch.reset(seed)
        while not self.is_over:
            self.decide()
            self.batch.advance()
        return {name: np.mean(values, axis=1) for name, values in self.batch.metrics.items()}
