"""Can the match server hold its cycle for 40 player connections and 5 viewers?

It starts `botyard match serve`, plays every seat through a connection of its own, and times the
states as the viewers get them. It then plays in lockstep, and compares that with the same match in
process. The exit status is 1 if a target is missed.
"""

import argparse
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
from botyard.make import make_world
from botyard.policies.loading import load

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
    world = make_world(ENV_ID, duration_s=seconds)
    policy = load("team", world)
    list(client.PolicyRunner(world, policy, [0], None).decide())  # load its kernels now

    async def play():
        seats = (play_seat(address, world, policy, seat) for seat in range(PLAYERS))
        return await asyncio.gather(*seats)

    before = time.process_time()
    end = asyncio.run(play())[0]
    return end | {"players_cpu_s": time.process_time() - before}


def watch(address, process=None):
    """Return when each cycle's state came, the last state, and the server's use of the machine."""
    arrivals, usage = {}, []
    with client.connect_to(address) as connection:
        connection.send("watch")
        while (message := connection.receive())["type"] == "state":
            state = message
            if state["cycle"] > 0:
                arrivals.setdefault(state["cycle"], time.perf_counter())
            if (
                process
                and 0 < state["cycle"] < connection.welcome["cycles"]
                and state["cycle"] % 10 == 0
            ):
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
    print(f"{PLAYERS} players and {VIEWERS} viewers, {cycles:,} cycles of {CYCLE_MS} ms")
    print(f"between states: mean {gaps.mean():.2f} ms, 1% {low:.1f}, 99% {high:.1f}", end=", ")
    print(f"longest {gaps.max():.1f}")
    print(f"states skipped: {skipped}; actions missed: {end['missed']} of {cycles * PLAYERS:,}")
    print(
        f"server: {1000 * (cpu_after - cpu_before) / (last - first):.1f} ms of CPU a cycle", end=""
    )
    print(f", memory from {memory_before / 1e6:.1f} to {memory_after / 1e6:.1f} MB", flush=True)
    print(f"players: {1000 * end['players_cpu_s'] / cycles:.1f} ms of CPU a cycle, all together")
    return {
        "the mean cycle is within 0.5%": abs(gaps.mean() / CYCLE_MS - 1) < 0.005,
        "98% of cycles are within 10%": low > 0.9 * CYCLE_MS and high < 1.1 * CYCLE_MS,
        "every viewer gets every state": skipped == 0,
        "99.9% of actions are in time": end["missed"] <= 0.001 * cycles * PLAYERS,
    }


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
    print(f"lockstep: {json.dumps(end['score'])} at {rate:.0f} cycles a second", end="; ")
    print(f"calls and final positions {'equal' if is_same else 'DIFFER FROM'} those in process")
    return {"lockstep equals the match in process": is_same}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="the match's length, at least 3")
    seconds = max(parser.parse_args().seconds, 3)
    targets = on_the_clock(seconds) | in_lockstep(seconds)
    missed = [target for target, is_met in targets.items() if not is_met]
    print(*(f"missed: {target}" for target in missed), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
