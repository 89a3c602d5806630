"""What each task of the suite needs, as docs/suite.md gives it."""

from pretrain import SEEDS, finished_run

from ..tables import Target, row, table
from .needs import maze, rollerslam, swarm, wumpus
from .playing import SMALL_STEPS, SUITE_SEED, main_metric, normalised, play

NEEDS = [*wumpus.NEEDS, *maze.NEEDS, *swarm.NEEDS, *rollerslam.NEEDS]


@table(
    "Id | Needs | `scripted` | `reflex` | Clock only | Trained without it | Written without it "
    "| Best without it",
    [row(need.env_id, need=need) for need in NEEDS],
    "suite.md",
)
def suite(job, env_id, need):
    metric = main_metric(env_id)

    def mean(policy, count=need.episodes, **options):
        return play(job, env_id, policy, count, SUITE_SEED, **options)[metric]

    def best(policies, **options):
        if len(policies) > 1:
            policies = [max(policies, key=lambda policy: mean(policy, need.trials, **options))]
        return mean(policies[0], **options)

    hp = {**need.hp, **job.size({}, {"steps": SMALL_STEPS})}
    run = finished_run(job.runs / "without" / env_id, env_id, SEEDS[0], hp, need.options)
    floor, scripted = max(mean("random"), mean("idle")), mean("scripted")
    figures = [mean("reflex"), best(need.routines())]
    figures += [mean(run, **need.options), best(need.written(), **need.options)]
    scores = [normalised(figure, floor, scripted) for figure in (*figures, max(figures[2:]))]
    level = f"`{metric}` {scripted:.{0 if scripted > 100 else 2}f} in {job.size(need.episodes)}"
    yield " | ".join([f"`{env_id}`", need.thing, level, *(f"{score:z.2f}" for score in scores)])
    yield Target("every short cut scores under 0.5", max(scores) < 0.5)
    if metric == "success":
        yield Target("scripted succeeds in 0.7", scripted >= 0.7)
