"""The figures of docs/rollerslam.md."""

from rink_cheats import CHEATS, Silent, cheat
from rink_style import FREE_PASSES, watch

from ..tables import Target, row, table
from .playing import play

FULL, SMALL = "Rollerslam-v0", "Rollerslam3v3-v0"
POINTS = {"hand_goals": 1, "foot_goals": 2, "baskets": 3, "laps": 10}
COLUMNS = "Id | Blue | Red | Matches | Blue's `win` | Points"


def pairing(job, env_id, blue, red, count):
    policy = cheat(blue) if blue in CHEATS else Silent if blue == "silent" else blue
    return play(job, env_id, policy, count, opponents=red, num_envs=100)


def results(job, env_id, blue, red, count, least=0, most=1):
    got = pairing(job, env_id, blue, red, count)
    points = f"{got['points_for']:.1f} : {got['points_against']:.1f}"
    yield f"`{env_id}` | {blue} | {red} | {job.size(count):,} | {got['win']:.3f±} | {points}"
    if (least, most) != (0, 1):
        yield Target(f"blue wins from {least} to {most}", least <= got["win"] <= most)


@table(
    COLUMNS,
    [
        row(FULL, "team", count=1000, least=0.45, most=0.55),
        row(FULL, "random", count=200, least=0.99),
        row(FULL, "chase", count=200, least=0.9),
        row(SMALL, "team", count=1000, least=0.45, most=0.55),
        row(SMALL, "random", count=1000, least=0.99),
        row(SMALL, "chase", count=1000, least=0.9),
    ],
)
def matches(job, env_id, red, **settings):
    return results(job, env_id, "team", red, **settings)


@table(
    "Drill | Attacker | `return` | `length`",
    [
        row(env_id, policy)
        for env_id in ("RollerslamShoot-v0", "RollerslamLap-v0")
        for policy in ("random", "team")
    ],
)
def drills(job, env_id, policy):
    got = play(job, env_id, policy, 1000)
    yield f"`{env_id}` | {policy} | {got['return']:.2f} | {got['length']:.0f}"


@table(
    COLUMNS,
    [
        row(env_id, blue, count=count)
        for env_id, count in ((FULL, 400), (SMALL, 4000))
        for blue in (*CHEATS, "silent")
    ],
)
def balance(job, env_id, blue, count):
    return results(job, env_id, blue, "team", count, most=0.5 if blue in CHEATS else 1)


@table("Id | Blue, with `team` on both sides | Measured", [row(FULL), row(SMALL)])
def style(job, env_id):
    even, figures = pairing(job, env_id, "team", "team", 1000), {}
    for name, worth in POINTS.items():
        share = figures[f"share of points from `{name}`"] = even[name] * worth / even["points_for"]
        yield Target(f"{name} give some of the points, up to 70%", 0 < share <= 0.7)
    calling, silent = (watch(env_id, policy, job.size(100)) for policy in ("team", Silent))
    figures |= calling | {f"{name}, if silent": silent[name] for name in ("passes", FREE_PASSES)}
    yield from (f"`{env_id}` | {name} | {value:.2f}" for name, value in figures.items())
    yield Target("calls change play", calling[FREE_PASSES] > 1.25 * silent[FREE_PASSES])
