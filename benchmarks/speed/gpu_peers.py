"""Time one peer on a GPU, and print one line of JSON for its best batch size.

Usage: python gpu_peers.py NAME DEVICE SECONDS SIZE... Actions are drawn on the device, which is
"cuda" or, to try this script, "cpu". Each peer returns a function, and its agent-steps in an env.
"""

import contextlib
import json
import os
import statistics
import sys
import time
from functools import partial
from importlib import import_module, metadata

SCANNED_STEPS = 32


def calls_per_second(call, seconds):
    """By the wall clock: the median of three runs, after a warm-up. `call` waits for its work."""

    def run():
        calls, start = 0, time.perf_counter()
        while not calls or time.perf_counter() - start < seconds:
            call()
            calls += 1
        return calls / (time.perf_counter() - start)

    call(), call(), run()
    return statistics.median(run() for _ in range(3))


def scanned(reset, advance, envs):
    """Compile some steps of all envs as one. The carry holds the observation, or XLA drops it."""
    jax = import_module("jax")
    split = jax.random.split

    @jax.jit
    def play(carry, key):
        def step(carry, key):
            return jax.vmap(advance)(carry, split(key, envs)), None

        key, own = split(key)
        return jax.lax.scan(step, carry, split(own, SCANNED_STEPS))[0], key

    first = jax.random.PRNGKey(0)
    state = [jax.jit(jax.vmap(reset))(split(first, envs)), first]

    def call():
        state[:] = jax.block_until_ready(play(*state))

    return call


def xminigrid(envs, device):
    env, params = import_module("xminigrid").make("MiniGrid-Empty-8x8")
    env, jax = import_module("xminigrid.wrappers").GymAutoResetWrapper(env), import_module("jax")

    def advance(carry, key):
        return env.step(params, carry, jax.random.randint(key, (), 0, env.num_actions(params)))

    return scanned(partial(env.reset, params), advance, envs), SCANNED_STEPS


def spread(method, envs, device, agents=10):
    """`step` computes a reset at every call, and `step_env` never does."""
    jax = import_module("jax")
    env = import_module("jaxmarl").make(
        "MPE_simple_spread_v3", num_agents=agents, num_landmarks=agents
    )

    def reset(key):
        return *env.reset(key), dict.fromkeys(env.agents, jax.numpy.zeros(()))

    def advance(carry, key):
        actions = jax.random.randint(key, (agents,), 0, env.action_space(env.agents[0]).n)
        return getattr(env, method)(key, carry[1], dict(zip(env.agents, actions)))[:3]

    return scanned(reset, advance, envs), SCANNED_STEPS * agents


def vmas(scenario, envs, device, **options):
    torch = import_module("torch")
    env = import_module("vmas").make_env(scenario, envs, device=device, seed=0, **options)

    def call():
        env.step([*torch.rand(env.n_agents, envs, 2, device=device) * 2 - 1])
        torch.get_device_module(device).synchronize()

    return call, sum(agent.name != "Ball" for agent in env.world.agents)


#: Each peer's package, and what makes it.
PEERS = {
    "xminigrid-empty": ("xminigrid", xminigrid),
    "jaxmarl-spread-10": ("jaxmarl", partial(spread, "step")),
    "jaxmarl-spread-10-no-resets": ("jaxmarl", partial(spread, "step_env")),
    "vmas-navigation-10": ("vmas", partial(vmas, "navigation", n_agents=10)),
    "vmas-football-3": (
        "vmas",
        partial(vmas, "football", n_blue_agents=3, n_red_agents=3, ai_red_agents=False),
    ),
}


def main(name, device, seconds, *sizes):
    os.environ["JAX_PLATFORMS"] = device  # or JAX would fall back on the CPU
    (package, make), results = PEERS[name], []
    with contextlib.redirect_stdout(sys.stderr):  # several peers print banners
        for envs in map(int, sizes):
            call, count = make(envs, device)
            results.append((calls_per_second(call, float(seconds)) * count * envs, envs))
    (rate, envs), version = max(results), f"{package} {metadata.version(package)}"
    print(json.dumps({"version": version, "envs": envs, "rate": rate}))


if __name__ == "__main__":
    main(*sys.argv[1:])
