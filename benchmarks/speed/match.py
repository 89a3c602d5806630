"""Can the match server hold its cycle for 40 player connections and 5 viewers?

It starts `botyard match serve`, plays every seat through a connection of its own, and times the
states as the viewers get them. A match in lockstep is compared with the same match in process.
"""

import asyncio
import json
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import psutil
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

import botyard
from botyard.bridges.match import client
from botyard.bridges.match.address import parse_address
from botyard.bridges.match.protocol import VERSION, encode
from botyard.envs.core.engine.players import Player
from botyard.envs.rollerslam.calls import judge_calls

from ..tables import Target, row, table

ENV_ID, SEED = "Rollerslam-v0", 0
PLAYERS, VIEWERS, CYCLE_MS = 40, 5, 100
SEATS = [f"{team}_{number}" for team in ("blue", "red") for number in range(PLAYERS // 2)]


@contextmanager
def server(seconds, *options):
    serve = f"botyard match serve --port 0 --seed {SEED} --wait {PLAYERS}".split()
    command = [sys.executable, "-m", *serve, "--set", f"duration_s={seconds}", *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, parse_address(process.stdout.readline().split()[-1])
            process.communicate()
        finally:
            if process.poll() is None:
                process.terminate()


async def play_seat(address, world, policy, seat):
    """An action names its cycle, so that a late one is counted as missed."""
    async with connect(address.socket, proxy=None, compression=None) as connection:
        await connection.send(encode("hello", version=VERSION), text=True)
        await connection.send(encode("join", seats=[SEATS[seat]]), text=True)
        async for text in connection:
            message = json.loads(text)
            if message["type"] == "joined":
                runner = client.PolicyRunner(world, policy, [seat], message["seed"])
            elif message["type"] == "percept":
                runner.obs[0] = message["observation"]
                (fields,) = runner.decide()
                act = encode("act", seat=message["seat"], cycle=message["cycle"], **fields)
                with suppress(ConnectionClosed):  # its `end` is still to be read
                    await connection.send(act, text=True)
            elif message["type"] != "welcome":
                assert message["type"] == "end", message
                return message


def play_every_seat(address, seconds):
    batch = botyard.make_batch(ENV_ID, duration_s=seconds)
    world, policy = batch.world, botyard.load_policy("team", batch)
    list(client.PolicyRunner(world, policy, [0], None).decide())  # load its kernels now

    async def play():
        seats = (play_seat(address, world, policy, seat) for seat in range(PLAYERS))
        return await asyncio.gather(*seats)

    return asyncio.run(play())[0]


def watch(address, process=None):
    """Return when each cycle's state came, the last state, and the server's use of the machine."""
    arrivals, usage = {}, []
    with client.connect_to(address) as connection:
        connection.send("watch")
        while (message := connection.receive())["type"] == "state":
            state = message
            if state["cycle"] > 0:
                arrivals.setdefault(state["cycle"], time.perf_counter())
            is_playing = 0 < state["cycle"] < connection.welcome["cycles"]
            if process and is_playing and state["cycle"] % 10 == 0:
                cpu_s = sum(process.cpu_times()[:2])
                usage.append((state["cycle"], cpu_s, process.memory_info().rss))
    return arrivals, state, usage


def serve_a_match(seconds, *options):
    """The players have a process to themselves, so that they cannot hold up the viewers' clocks."""
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as players,
        ThreadPoolExecutor(VIEWERS) as viewers,
        server(seconds, *options) as (process, address),
    ):
        end = players.submit(play_every_seat, address, seconds)
        watching = [process] + [None] * (VIEWERS - 1)
        views = [viewers.submit(watch, address, each) for each in watching]
        return end.result(), [view.result() for view in views]


def on_the_clock(seconds):
    end, views = serve_a_match(seconds)
    cycles = end["cycle"]
    gaps = np.concatenate([1000 * np.diff(list(arrivals.values())) for arrivals, _, _ in views])
    low, high = np.percentile(gaps, [1, 99])
    skipped = sum(cycles - len(arrivals) for arrivals, _, _ in views)
    (first, cpu_before, memory_before), *_, (last, cpu_after, memory_after) = views[0][2]
    spread = f"98% from {low:.0f} to {high:.0f} ms; {gaps.max():.0f} ms at most"
    cpu_ms = 1000 * (cpu_after - cpu_before) / (last - first)
    yield f"Time between states | {gaps.mean():.2f} ms on average; {spread}"
    yield f"States skipped | {skipped}"
    yield f"Actions too late for their cycle | {end['missed']} of {cycles * PLAYERS:,}"
    yield f"The server's CPU time a cycle | {cpu_ms:.0f} ms"
    yield f"The server's memory | From {memory_before / 1e6:.0f} to {memory_after / 1e6:.0f} MB"
    yield Target("the mean cycle is within 0.5%", abs(gaps.mean() / CYCLE_MS - 1) < 0.005)
    yield Target("98% of cycles are within 10%", low > 0.9 * CYCLE_MS and high < 1.1 * CYCLE_MS)
    yield Target("every viewer gets every state", skipped == 0)
    yield Target("99.9% of actions are in time", end["missed"] <= 0.001 * cycles * PLAYERS)


def in_lockstep(seconds):
    batch = botyard.make_batch(ENV_ID, autoreset=False, duration_s=seconds)
    team = Player(botyard.load_policy("team", batch), range(PLAYERS))
    batch.reset(SEED)
    while not batch.terminated.all():
        batch.step(team.decide(batch.obs, batch.episodes)[None])
    end, ((arrivals, state, _), *_) = serve_a_match(seconds, "--lockstep", "--policy", "idle")
    places = [[round(p.real, 2), round(p.imag, 2)] for p in batch.game().players.position.tolist()]
    same_places = [player["position"] for player in state["players"]] == places
    is_same = same_places and end["calls"] == [call._asdict() for call in judge_calls(batch)]
    rate = (max(arrivals) - min(arrivals)) / (max(arrivals.values()) - min(arrivals.values()))
    verdict = "equal to" if is_same else "NOT equal to"
    yield f"Lockstep | {rate:.0f} cycles a second; {verdict} the match in process"
    yield Target("it equals the match in process", is_same, at_any_size=True)


@table("What | Measured", [row("clock", play=on_the_clock), row("lockstep", play=in_lockstep)])
def match(job, _, play):
    yield from play(seconds=job.size(300, small=3))
