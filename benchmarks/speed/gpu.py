"""The tables for one GPU: our batches beside other libraries', and our learner."""

import csv
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from workspace import TORCH, prepare_venv

import botyard
from botyard.envs.core.actions import bounds
from botyard.make import find_device
from botyard.registry import find_task

from ..tables import Target, row, table
from .gpu_peers import PEERS, calls_per_second
from .timing import isolated, output_of, with_ratio

VENVS = {
    "xminigrid": ["jax[cuda12]", "xminigrid"],
    "jaxmarl": ["jax[cuda12]", "jaxmarl"],
    "vmas": [TORCH, "vmas"],
}
OUR_SIZES = {
    "Wumpus-v0": [2**16, 2**18, 2**20],
    "SwarmWander-v0": [2**13, 2**15, 2**17],
    "Rollerslam3v3-v0": [2**14, 2**16, 2**17],
}
PEER_SIZES = [2**14, 2**16, 2**18, 2**20]
STEPS_IN_A_GRAPH = 4
RACES = [
    row("Wumpus-v0", "xminigrid-empty", least=3),
    row("SwarmWander-v0", "vmas-navigation-10", least=10),
    row("SwarmWander-v0", "jaxmarl-spread-10", least=1),
    row("SwarmWander-v0", "jaxmarl-spread-10-no-resets"),
    row("Rollerslam3v3-v0", "vmas-football-3", least=2.5),
]


def our_rate(env_id, envs, seconds):
    """Agent-steps a second, with resets, and with random actions drawn on the GPU."""
    import torch

    card, batch = find_device("cuda"), botyard.make_batch(env_id, envs, device="cuda")
    batch.reset(seed=0)
    low, high = torch.tensor(bounds(batch.action_space), dtype=torch.float32, device=card.name)
    shape = (*batch.reward.shape, *batch.action_space.shape)

    def steps():
        for _ in range(STEPS_IN_A_GRAPH):
            draws = torch.rand(*batch.reward.shape, len(low), device=card.name)
            actions = torch.addcmul(low, draws, high - low + 1).floor_().clamp_(max=high)
            batch.step(actions.view(shape))

    play = card.graphed(steps)
    play()
    if limit := batch.max_world_steps:  # or all episodes would end at once
        batch.episodes["steps"] += torch.randint(limit, (envs,), device=card.name)
    rate = calls_per_second(lambda: (play(), batch.check()), seconds)
    return rate * STEPS_IN_A_GRAPH * envs * batch.num_seats


def what_is_missing():
    try:
        find_device("cuda")
    except botyard.BotyardError as error:
        return str(error)
    return None


@table("Agent-steps a second on a GPU | Ours | Beside | Theirs | Ratio", RACES)
def gpu(job, env_id, peer, least=None):
    """Each side runs in a process of its own, and keeps its best batch size."""
    if missing := isolated(what_is_missing):
        yield f"`{env_id}` | not run: {missing} | `{peer}` | |"
        return
    sizes = job.size(OUR_SIZES[env_id], [64])
    ours, envs = max((isolated(our_rate, env_id, size, job.seconds), size) for size in sizes)
    package, script = PEERS[peer][0], Path(__file__).with_name("gpu_peers.py")
    python = job.gpu_peers or prepare_venv(job.peers / f"{package}-gpu", VENVS[package])
    output = output_of(python, script, peer, "cuda", job.seconds, *job.size(PEER_SIZES, [64]))
    theirs = json.loads(output.splitlines()[-1])
    beside = f"`{peer}` ({theirs['version']}) × {theirs['envs']:,} | {theirs['rate']:,.0f}"
    cells = f"`{env_id}` × {envs:,} | {ours:,.0f} | {beside}"
    yield from with_ratio(cells, ours / theirs["rate"], least)


@table(
    "`botyard train --device cuda` | Samples a second | Start-up and end, s | In all, s | Score",
    [row("NanoBot-v0", rate=80e6, score=900, seconds=20), row("Rollerslam3v3-v0", rate=10e6)],
)
def gpu_training(job, env_id, rate, score=None, seconds=None):
    """A short run fills the caches first. The rate is the median rollout's."""
    if missing := isolated(what_is_missing):
        yield f"`{env_id}` | not run: {missing} | | |"
        return
    with tempfile.TemporaryDirectory() as folder:
        train = sys.executable, "-m", "botyard", "train", env_id, "--device=cuda", "--out"
        output_of(*train, Path(folder, "warm"), "--steps=100000")
        started = time.perf_counter()
        output_of(*train, run := Path(folder, "run"), *job.size([], ["--steps=100000"]))
        whole = time.perf_counter() - started
        with (run / "curve.csv").open(encoding="utf-8") as file:
            points = [(int(p["steps"]), float(p["seconds"])) for p in csv.DictReader(file)]
        metric = find_task(env_id).main_metric
        mean = botyard.evaluate(env_id, run, job.size(1000))["metrics"][metric]["mean"]
    samples, spans = np.diff([(0, 0), *points], axis=0).T
    found = np.median(samples / spans)
    rest = whole - samples.sum() / found
    yield f"`{env_id}` | {found:,.0f} | {rest:.1f} | {whole:.1f} | `{metric}` {mean:.4g} on the CPU"
    yield Target(f"{rate:,.0f} samples a second", found >= rate)
    if score:
        yield Target(f"{score} within {seconds} s", mean >= score and whole <= seconds)
