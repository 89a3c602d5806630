"""How blue plays against `team`, measured from positions alone and not from its intentions."""

from collections import defaultdict
from typing import Any

import numpy as np

import botyard
from botyard.envs.core.engine.players import Player
from botyard.envs.core.records import Array

SAMPLE_CYCLES = 20
TIGHT_M = 5
FREE_M = 10
FREE_PASSES = f"passes from {FREE_M} m of free space"
LAP_WELL_BEGUN = 0.2


def watch(env_id: str, policy: Any, matches: int) -> dict[str, float]:
    batch = botyard.make_batch(env_id, matches, opponents="team", autoreset="disabled")
    size = batch.num_seats
    blue = Player(botyard.load_policy(policy, batch), range(size))
    batch.reset(seed=0)
    games = [batch.game(row) for row in range(matches)]
    holders, was_free = np.full(matches, -1), np.zeros(matches, bool)
    counts, samples = {"passes": 0, FREE_PASSES: 0}, defaultdict(list)
    while not batch.terminated.all():
        batch.step(blue.decide(batch.obs, batch.episodes).reshape(matches, size, -1))
        seen = batch.layout.unpack(batch.obs[:, 0])
        is_carried, is_ours = seen["carrying"][:, 0] > 0, seen["owner"][:, 0] > 0
        now = np.where(is_carried, seen["team"][..., -1].argmax(1), np.where(is_ours, holders, -1))
        is_pass = (holders >= 0) & (now >= 0) & (now != holders)
        counts["passes"] += np.count_nonzero(is_pass)
        counts[FREE_PASSES] += np.count_nonzero(is_pass & was_free)
        room = np.linalg.norm(seen["opponents"][..., :2] - seen["ball"][:, None, :2], axis=-1)
        is_free = room.min(axis=1) * batch.world.rules["unit_m"] > FREE_M
        holders, was_free = now, np.where(is_carried, is_free, was_free)
        if batch.episodes["steps"][0] % SAMPLE_CYCLES == 0:
            for game in games:
                for name, value in measure(game, size).items():
                    samples[name].append(value)
    means = {name: float(np.mean(samples[name])) for name in sorted(samples)}
    return means | {name: int(count) / matches for name, count in counts.items()}


def measure(game: Any, size: int) -> dict[str, float]:
    positions = game.players["position"]
    blue, red = positions[:size], positions[size:]
    found = {"metres to the nearest team-mate": np.sort(gaps(blue, blue))[:, 1].mean()}
    if game.ball["owner"] == 1:
        found["share of attackers marked within 5 m"] = np.mean(gaps(red, blue).min(1) < TIGHT_M)
    if abs(game.teams["lap"][1]) > LAP_WELL_BEGUN:
        found["metres from a red lap's ball"] = abs(blue - game.ball["position"]).min()
    return found


def gaps(first: Array, second: Array) -> Array:
    return abs(first[:, None] - second)
