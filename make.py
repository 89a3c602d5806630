"""Builds an env from an id, and seats policies beside the learner."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Self

from gymnasium.vector import AutoresetMode

from .envs.core.adapters.multiagent import AECEnv, ParallelEnv
from .envs.core.adapters.single import SingleEnv
from .envs.core.adapters.text import TextEnv
from .envs.core.adapters.vector import NativeVectorEnv
from .envs.core.building import build_world
from .envs.core.engine.batch import NO_LIMIT, Batch, batch_in
from .envs.core.engine.buffers import Autoreset, parse_autoreset
from .envs.core.engine.device import Device
from .envs.core.engine.players import Player, Policy
from .envs.core.text import Dialogue, TextWorld
from .envs.core.world import World
from .errors import BotyardError, brief, import_extra, whole_number
from .policies import loading
from .policies.base import BatchedPolicy
from .policies.text import TextPolicy
from .registry import find_task, load_entry_point, require_numbers

GPU_NAME = r"cuda(:[0-9]{1,2})?"


def make_world(env_id: str, **options: Any) -> World[Any]:
    task = find_task(env_id)
    world_type = load_entry_point(task.entry_point)
    if not (isinstance(world_type, type) and issubclass(world_type, World)):
        raise BotyardError(f"the entry point of {task.id} is {brief(world_type)}, not a World")
    return build_world(world_type, task.id, task.options, options)


def find_device(device: Any) -> Device:
    """Return what "cpu", "cuda" or "cuda:1" stands for, or say what is missing for it."""
    if str(device) == "cpu":
        return Device()
    if not re.fullmatch(GPU_NAME, str(device)):
        raise BotyardError(f"device must be 'cpu', 'cuda' or like 'cuda:1', not {brief(device)}")
    import_extra("torch", "cuda")
    from .envs.core.engine.gpu import card

    number = str(device).partition(":")[2]
    return card.open_card(int(number) if number else None)


def batch_on(world: World[Any], num_envs: int = 1, *, device: Any = "cpu", **options: Any) -> Batch:
    """Make a `Batch`, whose arguments these are, on some device."""
    if str(device) == "cpu":
        return Batch(world, num_envs, **options)
    card: Any = find_device(device)
    from .envs.core.engine.gpu.batch import DeviceBatch

    return DeviceBatch(card, world, num_envs, **options)


@dataclass(frozen=True)
class Seating:
    """Who plays the seats beside the learner's, and for how long.

    Args:
        others: The policy of the learner's team-mates. With None, the caller plays them.
        opponents: The policy of the other side. With None, the caller plays it.
        max_episode_steps: As in `gym.make`: None is the task's own limit, and -1 is no limit.
    """

    others: Any = None
    opponents: Any = None
    max_episode_steps: int | None = None

    def __post_init__(self) -> None:
        if self.max_episode_steps is not None and self.max_episode_steps != -1:
            whole_number("max_episode_steps", self.max_episode_steps, 1, NO_LIMIT)

    @classmethod
    def split(cls, options: Mapping[str, Any], **defaults: Any) -> tuple[Self, dict[str, Any]]:
        """Part some options into a seating and the rest. `defaults` stand in for what is None."""
        rest = dict(options)
        given = {field.name: rest.pop(field.name, None) for field in fields(cls)}
        return cls(**defaults | {k: v for k, v in given.items() if v is not None}), rest

    def step_limit(self, env_id: str) -> int | None:
        """The steps after which an episode is truncated, or None if it never is."""
        if self.max_episode_steps is None:
            return find_task(env_id).max_episode_steps
        return None if self.max_episode_steps == -1 else self.max_episode_steps

    def assign(self, world: World[Any]) -> tuple[list[int], list[Player]]:
        """Return the caller's seats, and the players of the rest."""
        others, opponents = self.others, self.opponents
        sides = [seat.side for seat in world.seats()]
        own = [seat for seat, side in enumerate(sides) if side == sides[world.learner]]
        mates = [seat for seat in own if seat != world.learner]
        rivals = [seat for seat, side in enumerate(sides) if side != sides[world.learner]]
        groups = [(others, mates), (opponents, rivals)]
        if isinstance(others, str) and others == opponents:  # one call a step then serves both
            groups = [(others, mates + rivals)]
        players = []
        for policy, seats in groups:
            if policy is not None and seats:
                players.append(Player(loading.load(policy, world.unrepeated(), seats), seats))
            elif policy not in (None, "scripted"):
                loading.load(policy, world)  # it has no seat, but a mistake in it is still one
        taken = {seat for player in players for seat in player.seats.tolist()}
        return [seat for seat in range(len(sides)) if seat not in taken], players

    def batch(
        self,
        world: World[Any],
        rows: int = 1,
        autoreset: Any = "same_step",
        threads: int = 1,
        device: Any = "cpu",
    ) -> Batch:
        """Make a batch of a world, seated in this way."""
        require_numbers(world.task_id, "a batch")
        return self._batch(world, rows, autoreset, threads, device)

    def dialogue(self, world: World[Any], rows: int = 1) -> Dialogue:
        """The same for a world that is played in text. Its rows do not reset by themselves."""
        assert isinstance(world, TextWorld)
        batch = self._batch(world, rows, Autoreset.DISABLED, 1, "cpu")
        return world.dialogue(batch, partial(loading.in_numbers, world=world))

    def _batch(
        self, world: World[Any], rows: int, autoreset: Any, threads: int, device: Any
    ) -> Batch:
        seats, players = self.assign(world)
        return batch_on(
            world,
            rows,
            device=device,
            seats=seats,
            players=players,
            max_episode_steps=self.step_limit(world.task_id),
            autoreset=autoreset,
            threads=threads,
            load_expert=partial(loading.in_numbers, "scripted"),
        )


def make_batch(
    env_id: str,
    num_envs: int = 1,
    *,
    others: Any = None,
    opponents: Any = None,
    max_episode_steps: int | None = None,
    autoreset: Any = "same_step",
    threads: int = 1,
    device: Any = "cpu",
    **options: Any,
) -> Batch:
    """Make `num_envs` copies of a task that step together and reuse their arrays.

    Args:
        env_id: A task's id, with or without "botyard/".
        num_envs: The number of copies.
        others: The policy of the learner's team-mates. With None, the caller plays them.
        opponents: The policy of the other side. With None, the caller plays it.
        max_episode_steps: None is the task's own limit, and -1 is no limit.
        autoreset: When a finished copy starts again: "same_step", "next_step" or "disabled".
        threads: How many threads share the copies.
        device: With "cuda", the copies step on a GPU, and the batch takes and gives torch tensors.
        **options: The options of the task's world.
    """
    seating = Seating(others, opponents, max_episode_steps)
    return seating.batch(make_world(env_id, **options), num_envs, autoreset, threads, device)


def single_env(env_id: str, *, render_mode: str | None = None, **options: Any) -> SingleEnv:
    """The entry point of `gym.make`."""
    options |= {"max_episode_steps": -1}
    return SingleEnv(_batch(env_id, 1, Autoreset.DISABLED, options, "scripted"), render_mode)


# `gym.make` reads this to offer "rgb_array_list" and its kin. Each env then checks its own modes.
single_env.metadata = {"render_modes": ["human", "rgb_array", "ansi"]}  # type: ignore[attr-defined]


def text_env(env_id: str, *, render_mode: str | None = None, **options: Any) -> TextEnv:
    """The entry point of `gym.make` for a task that is played in text."""
    world = make_world(env_id, **options)
    assert isinstance(world, TextWorld)
    return TextEnv(world, Seating(max_episode_steps=-1).dialogue(world), render_mode)


text_env.metadata = single_env.metadata  # type: ignore[attr-defined]


def vector_env(
    env_id: str,
    num_envs: int = 1,
    *,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    render_mode: str | None = None,
    **options: Any,
) -> NativeVectorEnv:
    """The entry point of `gym.make_vec`, which passes no limit only if its spec has none."""
    options = {"max_episode_steps": -1} | options
    mode = parse_autoreset(autoreset_mode)
    in_batch = Autoreset.DISABLED if mode == Autoreset.SAME_STEP else mode
    batch = _batch(env_id, num_envs, in_batch, options, "scripted")
    return NativeVectorEnv(batch, AutoresetMode[mode.name], render_mode)


def parallel_env(
    env_id: str,
    *,
    render_mode: str | None = None,
    keep_agents: bool = False,
    mask_in_observation: bool = False,
    **options: Any,
) -> ParallelEnv:
    """Make a PettingZoo env in which all agents act at once.

    Args:
        env_id: A task's id, with or without "botyard/".
        render_mode: "rgb_array", "human" or, where the world has it, "ansi".
        keep_agents: Keep an agent that has left the game in `agents` until the episode ends. Its
            actions are ignored, its rewards are 0, and its `info["alive"]` is False.
        mask_in_observation: Give each observation as a dict of "observation" and "action_mask".
            The actions must be `Discrete`.
        **options: The options of the task's world, and `others`, `opponents` and
            `max_episode_steps` (or `max_cycles`) as in `make_batch`.
    """
    batch = _pettingzoo_batch(env_id, options)
    return ParallelEnv(batch, render_mode, keep_agents, mask_in_observation)


def aec_env(
    env_id: str,
    *,
    render_mode: str | None = None,
    keep_agents: bool = False,
    mask_in_observation: bool = False,
    **options: Any,
) -> AECEnv:
    """Make a PettingZoo env in which agents act in turns.

    Args:
        env_id: A task's id, with or without "botyard/".
        render_mode: "rgb_array", "human" or, where the world has it, "ansi".
        keep_agents: As for `parallel_env`. An agent that has left the game still gets its turns.
        mask_in_observation: As for `parallel_env`.
        **options: As for `parallel_env`.
    """
    batch = _pettingzoo_batch(env_id, options)
    return AECEnv(
        batch, render_mode, keep_agents=keep_agents, mask_in_observation=mask_in_observation
    )


def level_stage(env_id: str, level: int, **options: Any) -> Any:
    """Return a generated level as a stage, which `stage=` and `stages.write_stage` take.

    Args:
        env_id: A task's id, with or without "botyard/".
        level: Its number, as in `info["level"]`.
        **options: The options of the task's world.
    """
    batch = make_batch(env_id, **options)
    batch.reset(level=level)
    return batch.simulation.world_of(0).level_stage(batch.game())


def load_policy(
    policy: Any, env: Any, *, vecnormalize: Any = None, frame_stack: int | None = None
) -> Policy:
    """Load a policy, to be called through Stable-Baselines3's `predict`.

    Args:
        policy: "random", "idle", "scripted", a baseline's name, "pretrained", a run folder, an SB3
            `.zip` or "module:callable".
        env: An id, or an env of any of our APIs, wrapped or not. The policy takes the observations
            of the env inside the wrappers.
        vecnormalize: For an SB3 `.zip`: its `VecNormalize`, or the file that this saved.
        frame_stack: For an SB3 `.zip`: the `n_stack` of its `VecFrameStack`.
    """
    singles = getattr(getattr(env, "unwrapped", env), "envs", [env])  # as in a SyncVectorEnv
    batches = [] if isinstance(env, str) else [*map(batch_in, singles)]
    if any(batch.device != "cpu" for batch in batches):
        raise BotyardError(
            "predict() runs on the CPU, so give load_policy the id; on a GPU, a policy plays as "
            "others= or opponents=, and a baseline also through expert_action()"
        )
    world = batches[0].world if batches else make_world(env)
    loaded = loading.load(policy, world, vecnormalize=vecnormalize, frame_stack=frame_stack)
    if isinstance(loaded, BatchedPolicy | TextPolicy):
        loaded.follow(batches)
    for name, value in world.config.general_forms.items():
        if world.with_forms(loaded.forms).config.forms().get(name) != value:
            raise BotyardError(
                f"the policy {loaded.name} does not play with {name}={brief(value)}, "
                "so make the env without that option"
            )
    is_unset = bool(batches) and "action_repeat" not in world.given_options
    if is_unset and loaded.action_repeat > world.controls.action_repeat:
        raise BotyardError(
            f"the policy {loaded.name} was trained with action_repeat={loaded.action_repeat}, "
            "so make the env with that option"
        )
    return loaded


def _pettingzoo_batch(env_id: str, options: dict[str, Any]) -> Batch:
    if "max_cycles" in options:  # PettingZoo's name for it
        if "max_episode_steps" in options:
            raise BotyardError("max_cycles and max_episode_steps are the same; leave one out")
        options["max_episode_steps"] = options.pop("max_cycles")
    return _batch(env_id, 1, Autoreset.DISABLED, options, None)


def _batch(
    env_id: str, rows: int, autoreset: Autoreset, options: dict[str, Any], stand_in: str | None
) -> Batch:
    """`stand_in` plays the other seats, where the options name no policy for them."""
    seating, options = Seating.split(options, others=stand_in, opponents=stand_in)
    threads = options.pop("threads", 1)
    return seating.batch(make_world(env_id, **options), rows, autoreset, threads)
