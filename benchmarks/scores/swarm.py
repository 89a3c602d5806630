"""The tables of docs/swarm.md and docs/swarm-suite.md."""

from swarm_trials import Forward, mend

from ..tables import Target, row, table
from .needs.swarm_map import mapper
from .needs.swarm_queue import queuer
from .playing import SUITE_SEED, play


@table(
    "Policy, 200 episodes | `coverage` | `collisions`",
    [row("wander"), row("random"), row("forward")],
)
def wander(job, name):
    def figures(name):
        return play(job, "SwarmWander-v0", Forward() if name == "forward" else name, 200)

    got = figures(name)
    yield f"`{name}` | {got['coverage']:.3f±} | {got['collisions']:.4f±}"
    if name == "random":
        ours = figures("wander")["coverage"]
        yield Target("wander covers 1.5 times as much", ours >= 1.5 * got["coverage"])
    if name == "forward":
        ours = figures("wander")["collisions"]
        yield Target("wander has a tenth of its collisions", ours < got["collisions"] / 10)


@table(
    "Policy | Episodes | `success` | `time_to_street` | `scout_progress`",
    [
        row("plain", least=0.95),
        row("loss", least=0.9, message_loss=0.2),
        *(row(stage, episodes=50, stage=stage) for stage in ("rooms", "corridor", "maze")),
        row("random", policy="random", under=0.05),
        row("reflex", policy="reflex"),
    ],
)
def street(job, _, policy="street", episodes=200, least=None, under=None, **options):
    got = play(job, "SwarmStreet-v0", policy, episodes, **options)
    label = f"`{policy}`" + "".join(f", `{name}={value}`" for name, value in options.items())
    cells = f"{got['success']:.3f} | {got['time_to_street']:.0f±} | {got['scout_progress']:.2f}"
    yield f"{label} | {job.size(episodes)} | {cells}"
    if least:
        yield Target(f"a success of {least}", got["success"] >= least)
    if under:
        yield Target(f"a success under {under}", got["success"] < under)


@table("Broken streets | Held again | The scout joined", [row()])
def mending(job):
    got = mend(job.size(200))
    yield f"{job.size(200)} | {got['mended']:.0%} | {got['scout_joined']:.0%}"
    yield Target("90% grow again", got["mended"] >= 0.9)
    yield Target("the scout never joins", got["scout_joined"] == 0, at_any_size=True)


#: What the real robots did, as a test of the robots under the bright lamp and under the dim one.
PUBLISHED = {
    "bright": ("9.4 ± 1.8", lambda bright, _: abs(bright - 9.4) <= 1.8),
    "dim": ("4.3 ± 1.6", lambda _, dim: abs(dim - 4.3) <= 1.6),
    "dark": ("no cluster", lambda bright, dim: bright + dim < 0.5),
    "both": ("2 to 1 for the bright lamp", lambda bright, dim: bright >= 2 * dim),
    "swapped": ("2 to 1 for the bright lamp", lambda bright, dim: bright >= 2 * dim),
}


@table(
    "Lamps, 50 episodes | Policy | `at_bright` | `at_dim`",
    [
        row("bright", lamps=["bright", "off"]),
        row("dim", lamps=["dim", "off"]),
        row("dark", lamps=["off", "off"]),
        row("both", lamps=["bright", "dim"]),
        row("swapped", swap_at=300, max_episode_steps=12_000),
        row("default", "reflex"),
    ],
)
def aggregate(job, name, policy="beeclust", **options):
    got = play(job, "SwarmAggregate-v0", policy, 50, **options)
    yield f"{name} | `{policy}` | {got['at_bright']:.1f±} | {got['at_dim']:.1f±}"
    if name in PUBLISHED:
        text, holds = PUBLISHED[name]
        yield Target(text, holds(got["at_bright"], got["at_dim"]))


@table(
    "`sensor_noise` | `wheel_slip` | The queue, 200 episodes | The map, 50 episodes",
    [row("precise", sensor_noise=0, wheel_slip=2), row("faulty", sensor_noise=100, wheel_slip=15)],
    "swarm-suite.md",
)
def swarm_faults(job, _, **faults):
    queue = play(job, "SwarmDecide-v1", queuer(), 200, SUITE_SEED, message_loss=1, **faults)
    street = play(job, "SwarmGoal-v0", mapper(), 50, SUITE_SEED, message_loss=1, **faults)
    cells = [*faults.values(), *(f"{got['success']:.2f}" for got in (queue, street))]
    yield " | ".join(map(str, cells))


HARDER = ("SwarmDecide-v1", "SwarmGoal-v0", "SwarmDecide-v0", "SwarmStreet-v1")


@table(
    " | ".join(["In the learner's seat", *(f"`{env_id}`" for env_id in HARDER)]),
    [row("reflex"), row("idle"), row("random")],
    "swarm-suite.md",
)
def swarm_suite(job, policy):
    played = (play(job, env_id, policy, 200, SUITE_SEED, others="scripted") for env_id in HARDER)
    yield " | ".join([f"`{policy}`", *(f"{got['success']:.3f}" for got in played)])
