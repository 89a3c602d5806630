"""What each task of the suite needs, as docs/suite.md and docs/rollerslam.md give it."""

from ..tables import Target, row, table
from . import shortcuts
from .playing import SUITE_SEED, main_metric, normalised, play

#: By what is taken away: an id's good policies that play without it, and the options that they get.
ROBBED = {
    "Memory": lambda env_id: ([shortcuts.Forgetful("scripted", env_id)], {}),
    "The line sensors": lambda _: (["dead-reckoning"], {}),
    "The pictures": lambda env_id: (
        [shortcuts.InTheDark("reader", env_id, chance) for chance in (0, 0.1, 0.3)],
        {},
    ),
    "Messages": lambda _: (["scripted"], {"message_loss": 1}),
    "Sight of the other players": lambda env_id: ([shortcuts.Alone("team", env_id)], {}),
}
# Of several routines or robbed policies, the best in `trials` episodes is the one that is measured.
CAVE = {"episodes": 500, "num_envs": 500}
MAZE = {"routines": shortcuts.maze_routines, "trials": 20}
SWARM = {"routines": shortcuts.swarm_routines, "taken": "Messages", "trials": 16}
RINK = {"routines": shortcuts.rink_routines, "taken": "Sight of the other players", "num_envs": 200}
SUITE = [
    row("WumpusDeduce-v0", routines=shortcuts.walking_routines, taken="Memory", **CAVE),
    row("NanoBotDrive-v0", routines=shortcuts.driving_routines, taken="The line sensors", **CAVE),
    row("MazeRaw-v0", taken="Memory", **MAZE),
    row("MazeCamera-v0", taken="The pictures", **MAZE),
    row("SwarmDecide-v0", **SWARM),
    row("SwarmStreet-v1", **SWARM),
    row("Rollerslam3v3-v1", trials=40, **RINK),
    row("Rollerslam-v1", episodes=30, trials=6, **RINK),
]
OTHER_GAMES = [
    row("Rollerslam3v3-v0", trials=40, is_judged=False, **RINK),
    row("Rollerslam-v1", episodes=80, trials=16, others="scripted", **RINK),
]
COLUMNS = "Id | `reflex` | Clock only | Taken away | Score then | Episodes"


def needs(job, env_id, routines, taken, episodes=200, trials=None, is_judged=True, **options):
    metric = main_metric(env_id)

    def mean(policy, count=episodes, **more):
        return play(job, env_id, policy, count, SUITE_SEED, **options, **more)[metric]

    def best(policies, more):
        if len(policies) > 1:
            policies = [max(policies, key=lambda policy: mean(policy, trials, **more))]
        return mean(policies[0], **more)

    floor, scripted = max(mean("random"), mean("idle")), mean("scripted")
    figures = mean("reflex"), best(routines(), {}), best(*ROBBED[taken](env_id))
    reflex, clock, robbed = (normalised(figure, floor, scripted) for figure in figures)
    name = f"`{env_id}`" + ", as the active player alone" * ("others" in options)
    yield f"{name} | {reflex:z.2f} | {clock:z.2f} | {taken} | {robbed:z.2f} | {job.size(episodes)}"
    if is_judged:
        yield Target("shortcuts score under 0.5", reflex < 0.5 and clock < 0.5)
        yield Target("what is taken away costs 0.3", robbed <= 0.7)
    if metric == "success":
        yield Target("scripted succeeds in 0.7", scripted >= 0.7)


@table(COLUMNS, SUITE)
def suite(job, env_id, **settings):
    return needs(job, env_id, **settings)


@table(COLUMNS, OTHER_GAMES)
def team_play(job, env_id, **settings):
    return needs(job, env_id, **settings)
