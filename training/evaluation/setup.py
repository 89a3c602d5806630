"""What is played: one value, and the one function that settles it for every command."""

import dataclasses
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...envs.core.engine.batch import Batch
from ...envs.core.engine.players import Player, Policy
from ...envs.core.records import Array, require_memory
from ...envs.core.rng import MAX_SEED, checked_seed, consecutive_seeds
from ...envs.core.statistics import UNBOUNDED, Estimate, estimate
from ...envs.core.text import Dialogue, TextWorld
from ...envs.core.world import World
from ...errors import BotyardError, brief, whole_number
from ...make import Seating, make_world
from ...policies import loading
from ...policies.run_folder import names_code
from ...registry import find_task, short_id
from .levels import levels_of, require_unseen

#: Options that describe the wrappers of an SB3 model, and not the task.
MODEL_OPTIONS = ("vecnormalize", "frame_stack")
#: The forms that do not choose what a seat is shown of the world.
NOT_OBSERVED = ("actions", "choices", "features")
#: The baselines that set the suite's scale.
REFERENCES = ("random", "idle", "scripted")
USUAL_EPISODES = 100
EPISODE_BYTES = 1000  # about what a report holds for each
QUICK_SEAT_STEPS = 300_000
USUAL_VALUES = 1000  # in an observation; pictures have far more, and are slow to make
CLOCKED_STEPS = 3000  # a guess, for a task that ends by its own clock


@dataclasses.dataclass(frozen=True)
class Setup:
    """A task with its options, the episodes to play, and who sits where. `resolve` makes one."""

    #: In the policy's forms.
    world: World[Any]
    #: The same, in the forms that the caller asked for.
    asked_world: World[Any]
    seating: Seating
    policy: Policy
    #: The policy's: every seat of the learner's side, unless `others` leaves it just one.
    seats: list[int]
    seeds: list[int]
    deterministic: bool
    #: The caller's, and those that the policy has brought. Given again, they play the same.
    options: dict[str, Any]
    #: The forms that the caller asked for, and that the policy does not play in.
    unused: list[str]

    @property
    def world_steps(self) -> int | None:
        """The steps of the world after which an episode is truncated, if it ever is."""
        limit = self.seating.step_limit(self.world.task_id)
        return limit and limit * self.world.controls.action_repeat

    @cached_property
    def units(self) -> list[int]:
        """What each episode is evidence of: its level or, in a list of stages, its stage."""
        levels, stages = levels_of(self.world, self.seeds), self.world.controls.stages
        return [level % len(stages) for level in levels] if len(stages) > 1 else levels

    def changes(self) -> dict[str, Any]:
        """Return each way in which this differs from the task as it is registered."""
        task, plain = find_task(self.world.task_id), make_world(self.world.task_id)
        usual = {"start_level": 0, "action_repeat": 1, **vars(plain.config), **task.options}
        usual |= {"opponents": "scripted", "max_episode_steps": task.max_episode_steps}
        changes = {
            name: value
            for name, value in as_json(self.options).items()
            if name not in MODEL_OPTIONS and value != as_json(usual.get(name))
            if value is not None or name in plain.config.names() or name in task.options
        }
        if "action_repeat" in changes and self.world_steps not in (None, task.max_episode_steps):
            changes["world_steps"] = self.world_steps
        return changes

    def is_share(self, metric: str) -> bool:
        declared = self.world.metrics.dtype  # a draw may be half a win, so that is no bool
        return metric == "win" or (
            metric in (declared.names or ()) and declared[metric].kind == "b"
        )

    def bounds(self, metric: str) -> tuple[float, float]:
        """The least and the most that a metric can be in an episode."""
        if self.is_share(metric):
            return 0, 1
        steps = self.world_steps or np.inf
        if metric == "return" and self.world.controls.weights is not None:
            return UNBOUNDED
        usual = (1, steps) if metric == "length" else UNBOUNDED
        worlds = self.world.variants or [self.world]
        lows, highs = zip(*(world.metric_bounds(steps).get(metric, usual) for world in worlds))
        return min(lows), max(highs)

    def estimate(self, metric: str, values: Array) -> Estimate:
        """Return a metric's mean and interval, from its value in each episode, for each run."""
        return estimate(values, self.is_share(metric), self.bounds(metric), self.units)

    def require_forms(self) -> None:
        for name in self.unused:
            own, asked = (w.config.forms().get(name) for w in (self.world, self.asked_world))
            raise BotyardError(
                f"the policy {self.policy.name} plays only with {name}={own!r}, "
                f"so it cannot be given {name}={asked!r}; leave that option out"
            )

    def runner(self, rows: int) -> "EpisodeRunner":
        if isinstance(self.world, TextWorld):
            player = Player(self.policy, [0], self.deterministic)
            return TextRunner(self.seating.dialogue(self.world, rows), player)
        batch = self.seating.batch(self.world, rows, autoreset="disabled")
        # A lone seat is seeded as in a loop of one's own, wherever in the game the learner sits.
        places = self.seats if len(self.seats) > 1 else [0]
        return EpisodeRunner(batch, Player(self.policy, places, self.deterministic))


def resolve(
    env_id: str,
    policy: Any,
    options: Mapping[str, Any],
    episodes: int | None = None,
    seed: Any = 0,
    *,
    deterministic: bool = True,
    strict: bool = False,
    keeps_forms: bool = False,
) -> Setup:
    """Settle what is played, or refuse it.

    A policy brings its forms, and the `others` and `action_repeat` that it was trained with,
    unless the options say otherwise.

    Args:
        env_id: The task.
        policy: Anything that `load_policy` takes.
        options: The caller's, as `evaluate` takes them.
        episodes: How many to play, as in `evaluate`.
        seed: The first one's, or a list with each one's.
        deterministic: With False, a network samples its actions.
        strict: Policies are being ranked, so this one brings no observation, team-mates or time
            of its own, and must not have trained on these levels.
        keeps_forms: Do not refuse a form among the options that the policy cannot play in.
    """
    if not isinstance(deterministic, bool | np.bool_):
        raise BotyardError(f"deterministic must be true or false, not {brief(deterministic)}")
    seating, own = Seating.split(options, opponents="scripted")
    wrappers = {name: own.pop(name) for name in MODEL_OPTIONS if name in own}
    if Seating().step_limit(env_id) is not None and seating.step_limit(env_id) is None:
        raise BotyardError("without max_episode_steps, an episode might never end")
    asked = make_world(env_id, **own)
    seeds = episode_seeds(episodes, seed, asked.controls.start_level)
    loaded = loading.load(policy, asked, seating.assign(asked)[0], **wrappers)

    played = dict(options)
    if "action_repeat" not in options and not loaded.action_repeat:
        raise BotyardError(
            f"the policy {loaded.name} does not say for how long it held each action in training; "
            "set action_repeat, to 1 if it had no repeats"
        )
    if "action_repeat" not in options and (repeat := loaded.action_repeat) > 1:
        usual_repeat, played["action_repeat"] = asked.controls.action_repeat, repeat
        asked = make_world(env_id, **own, action_repeat=repeat)
        if strict and (limit := seating.step_limit(env_id)):
            played["max_episode_steps"] = calls_within(limit * usual_repeat, repeat)
    if "others" not in options and (others := loaded.record.get("options", {}).get("others")):
        played["others"] = None if strict else _trusted(others, loaded, asked)
    seating, world = Seating.split(played, opponents="scripted")[0], asked.with_forms(loaded.forms)
    wanted, forms = asked.config.forms(), world.config.forms()
    changed = [name for name in wanted | forms if wanted.get(name) != forms.get(name)]
    setup = Setup(
        world=world,
        asked_world=asked,
        seating=seating,
        policy=loaded,
        seats=seating.assign(world)[0],
        seeds=seeds,
        deterministic=bool(deterministic),
        options=played | {name: forms.get(name) for name in changed},
        unused=[name for name in changed if name in options],
    )
    if not keeps_forms:
        setup.require_forms()
    if strict and policy not in (*REFERENCES, find_task(env_id).scripted):
        _require_equal_terms(setup)
        require_unseen(loaded, asked, seeds)
    return setup


def calls_within(steps: int, repeat: int) -> int:
    """Return the step limit under which repeated actions last at most so many world steps."""
    if repeat > steps:
        raise BotyardError(f"action_repeat={repeat} is longer than the task's {steps} steps")
    return steps // repeat


def observed(world: World[Any]) -> dict[str, Any]:
    """Return the forms that choose what a seat is shown. Its features are made from that."""
    return {k: v for k, v in world.source().config.forms().items() if k not in NOT_OBSERVED}


def _require_equal_terms(setup: Setup) -> None:
    """A ranked policy may choose among the task's actions, and compute from its observation."""
    task, own = observed(setup.asked_world), observed(setup.world)
    if (actions := setup.world.config.forms().get("actions", "flat")) != "flat":
        task["actions"], own["actions"] = setup.asked_world.config.forms()["actions"], actions
    for name in (name for name in own if own[name] != task.get(name)):
        raise BotyardError(
            f"the policy {setup.policy.name} needs {name}={own[name]!r}, but policies are ranked "
            f"on {short_id(setup.world.task_id)} with {name}={task.get(name)!r}"
        )


def _trusted(others: Any, policy: Policy, world: World[Any]) -> Any:
    """Return the team-mates that a run's record names, unless they cannot or must not play."""
    if names_code(others):
        raise BotyardError(
            f"{policy.name} was trained beside {others!r}, and loading that runs code; "
            "if you trust it, name it yourself as the option others"
        )
    try:
        Seating(others).assign(world)
    except BotyardError as error:
        raise BotyardError(
            f"{policy.name} was trained beside a policy that cannot play here, "
            f"so set the option others: {error}"
        ) from None
    return others


def episode_seeds(episodes: int | None, seed: Any, start_level: int) -> list[int]:
    """Return the seed of each episode, from a first one or from a list.

    A first seed below `start_level` counts from it. Counting up into a set would repeat levels.
    """
    if not isinstance(seed, list | tuple | range) and np.ndim(seed) == 0:
        count = whole_number("episodes", USUAL_EPISODES if episodes is None else episodes, 1)
        require_memory(count * EPISODE_BYTES, f"episodes={episodes}")
        first = checked_seed(seed)
        first = first if first >= start_level else min(start_level + first, MAX_SEED)
        return consecutive_seeds(first, count).tolist()
    seeds = [checked_seed(each) for each in seed]
    if not seeds or episodes not in (None, len(seeds)):
        raise BotyardError(f"got {len(seeds)} seeds for {episodes or 'one or more'} episodes")
    for twice, count in Counter(seeds).most_common(1):
        if count > 1:
            raise BotyardError(f"seed {twice} is given {count} times, and is the same episode")
    return seeds


def quick_episodes(env_id: str, options: Mapping[str, Any]) -> int:
    """How many episodes give a rough figure within a second or two."""
    setup = resolve(env_id, "idle", options)
    world, steps = setup.world, setup.world_steps or CLOCKED_STEPS
    effort = len(world.seats()) * steps * -(-world.observation_form().layout.size // USUAL_VALUES)
    return min(max(QUICK_SEAT_STEPS // effort, 8), 1000)


def as_json(value: Any) -> Any:
    """Return an option's value as a report holds it. A policy or a stage becomes its name."""
    if isinstance(value, Mapping):
        return {name: as_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return value if isinstance(value, bool | int | float | None) else loading.policy_name(value)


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


class TextRunner(EpisodeRunner):
    """Plays through a dialogue, whose metrics join the batch's."""

    def __init__(self, dialogue: Dialogue, player: Player) -> None:
        super().__init__(dialogue.batch, player)
        self._dialogue = dialogue
        #: The first row's last observation, and the reply to it.
        self.exchange = "", ""

    def decide(self) -> Any:
        batch, texts = self.batch, np.array(self._dialogue.observe(), object)[:, None]
        playing = ~batch.episodes["is_over"]
        replies = self.player.decide(texts, batch.episodes, None, playing, batch.simulation)
        actions = self._dialogue.interpret(replies)
        batch.validator(batch.num_envs).write(actions)
        batch.metrics |= self._dialogue.metrics
        self.exchange = texts[0, 0], replies[0]
        return actions
