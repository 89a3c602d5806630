"""Recorded play for each id. `python tests/support/trajectories.py` records what is missing.

A recording holds the actions, so a baseline may improve without touching it. It keeps weighted sums
of what came back, not hashes, so that a maths library that rounds its last bit otherwise passes.
"""

import functools
from typing import get_args, get_type_hints

import numpy as np
from driving import ROOT, draw_actions, joined

import botyard
from botyard.make import make_world
from botyard.registry import TASKS, short_id

FOLDER = ROOT / "tests" / "frozen" / "trajectories"
IDS = [env_id for env_id in TASKS if env_id.startswith("botyard/")]
SEAT_STEPS, FEWEST_STEPS, MOST_STEPS = 40_000, 1000, 1500
ROWS, SEED = 2, 2026
PARTS = ("observations", "masks", "rewards", "ends", "metrics")


def file_of(env_id):
    return FOLDER / f"{short_id(env_id)}.npz"


def variants(env_id):
    """The default options, and then each other observation and reward in turn."""
    if "/Swarm" in env_id and not env_id.endswith("Decide-v0"):
        return {"default": {}}  # the swarm's tasks share their forms, and each pair is a compile
    config = make_world(env_id).config
    hints = get_type_hints(type(config))
    names = [name for name in ("observation", "reward") if name in hints]
    others = [(n, v) for n in names for v in get_args(hints[n]) if v != getattr(config, n)]
    return {"default": {}} | {f"{name}={value}": {name: value} for name, value in others}


def outcomes(env_id, actions, **options):
    """A sum for each step and each of `PARTS`."""
    batch = botyard.make_batch(env_id, ROWS, **options)
    batch.reset(seed=SEED)
    sums = []
    for action in actions:
        obs, reward, terminated, truncated = batch.step(action)
        ends = terminated + 2.0 * truncated
        parts = (joined(obs), batch.action_mask, reward, ends, batch.metric_table)
        sums.append([part.ravel() @ weights(part.size) for part in parts])
    return np.array(sums)


@functools.cache
def weights(size):
    """All different, so that two fields cannot change places unnoticed."""
    return 1 + np.arange(size) * 0.618034 % 1


def scripted_play_with_slips(env_id):
    batch = botyard.make_batch(env_id, ROWS)
    steps = int(np.clip(SEAT_STEPS // batch.num_seats, FEWEST_STEPS, MOST_STEPS))
    policy = botyard.load_policy("scripted", batch)
    obs, memory = batch.reset(seed=SEED), policy.initial_state(range(ROWS * batch.num_seats))
    actions, starts = draw_actions(batch.action_space, steps, ROWS, batch.num_seats), None
    for step in range(steps):
        chosen, memory = policy.predict(obs, memory, starts)
        if step % 50 < 45:
            actions[step] = chosen
        obs, _, terminated, truncated = batch.step(actions[step])
        starts = (terminated | truncated).all(axis=1)
    return actions.astype(np.uint8)


def first_departure(env_id, variant="default"):
    """Say where play first differs from the recording, if it does."""
    with np.load(file_of(env_id)) as recording:
        actions, expected = recording["actions"], recording[variant]
    found = outcomes(env_id, actions, **variants(env_id)[variant])
    places = np.argwhere(~np.isclose(found, expected, rtol=1e-7, atol=1e-5))
    return f"{PARTS[places[0, 1]]} at step {places[0, 0]}" if len(places) else None


def record_what_is_missing(env_id):
    """What has been recorded stays as it is."""
    path = file_of(env_id)
    kept = dict(np.load(path)) if path.exists() else {"actions": scripted_play_with_slips(env_id)}
    missing = {name: options for name, options in variants(env_id).items() if name not in kept}
    if missing:
        sums = {name: outcomes(env_id, kept["actions"], **o) for name, o in missing.items()}
        np.savez_compressed(path, **kept, **sums)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for env_id in IDS:
        record_what_is_missing(env_id)
