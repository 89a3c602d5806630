"""The rules of `SwarmDecide-v0` and `SwarmStreet-v1`."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from swarms import arena

import botyard
from botyard import BotyardError
from botyard.envs.swarm.actions import Motion
from botyard.envs.swarm.handling import carry
from botyard.make import make_world

DECIDE, STREET = "SwarmDecide-v0", "SwarmStreet-v1"
HOOK = " _ _ _ _\n|       |\n|_ _ _  |\n|       |\n|_ _ _ _|"


def started(env_id, rows=1, **options):
    batch = botyard.make_batch(env_id, rows, autoreset="disabled", **options)
    batch.reset(seed=0)
    return batch


def stand(batch, ticks, turning=None):
    """Let all robots but one stand, and return the sum of the rewards."""
    actions = np.zeros((1, batch.num_seats, 9), int)
    if turning is not None:
        actions[0, turning, 0] = Motion.LEFT_1
    return sum(float(batch.step(actions)[1][0, 0]) for _ in range(ticks))


def gather(batch, index):
    site = batch.game().sites[index]
    carry(batch, {a: (site.x + 35 * (n - 3), site.y, 0) for n, a in enumerate(batch.agents)})


class TestDecide:
    def test_the_best_site_has_one_more_quality_and_no_single_quality_gives_it_away(self):
        batch = started(DECIDE, 600)
        qualities = batch.state_layout.unpack(batch.state())["qualities"]
        counts = np.sort(qualities.sum(axis=2))
        assert (counts[:, :3] == counts[:, 3:] - 1).all()
        assert set(counts[:, 3]) == {2, 3, 4}
        best = qualities.sum(axis=2).argmax(axis=1)
        assert np.bincount(best).min() > 110
        odds = qualities[np.arange(600), best] / np.maximum(qualities.sum(axis=1), 1)
        assert odds.mean() < 0.4

    def test_the_light_names_the_site_and_shows_only_the_robots_own_quality(self):
        batch = started(DECIDE)
        qualities = batch.state_layout.unpack(batch.state())["qualities"][0].copy()
        for site in range(4):
            gather(batch, site)
            stand(batch, 1)
            expected = 48 * (site + 1) + 24 * qualities[site, [0, 1, 1, 2, 2, 3, 3]]
            assert batch.layout.unpack(batch.obs[0])["light"] * 255 == pytest.approx(expected)

    @pytest.mark.parametrize("offset", [0, 1])
    def test_at_best_is_each_robots_own_and_needs_it_to_stand(self, offset):
        batch = started(DECIDE)
        gather(batch, (batch.game().counters.best_site + offset) % 4)
        stand(batch, 1, turning=2)
        assert batch.metrics["at_best"][0].tolist() == [not offset and n != 2 for n in range(7)]

    @pytest.mark.parametrize(("offset", "success"), [(0, True), (1, False)])
    def test_five_seconds_in_one_site_decide_rightly_or_wrongly(self, offset, success):
        batch = started(DECIDE)
        gather(batch, (batch.game().counters.best_site + offset) % 4)
        assert stand(batch, 120, turning=0) == pytest.approx(6 / 7)
        assert stand(batch, 99) == pytest.approx(1 / 7)
        assert not batch.terminated.any()
        assert stand(batch, 1) == 10 * success
        assert batch.terminated.all()
        assert batch.metrics["success"][0, 0] == success


def cell_distances(stage):
    """Between the cells of a stage, counted row by row."""
    cells = np.arange(stage.rows * stage.columns).reshape(stage.rows, stage.columns)
    links = np.zeros((cells.size, cells.size))
    for row, column in np.ndindex(cells.shape):
        if column + 1 < stage.columns and (row, column) not in stage.vertical:
            links[cells[row, column], cells[row, column + 1]] = 1
        if row + 1 < stage.rows and (row, column) not in stage.horizontal:
            links[cells[row, column], cells[row + 1, column]] = 1
    return shortest_path(links, directed=False)


class TestStreetToAGoal:
    def test_every_cell_can_be_reached_and_the_goal_lies_five_cells_away_behind_walls(self):
        batch, stages = started(STREET, 100, rotate=False), set()
        for row in range(100):
            game = batch.game(row)
            stages.add(stage := batch.world.level_stage(game))
            ends = game.robots[-1], game.goal
            leader, goal = (np.array([3 - end.y // 250, end.x // 250], int) for end in ends)
            distances = cell_distances(stage)
            assert np.isfinite(distances).all()
            assert distances[leader @ [4, 1], goal @ [4, 1]] == 5 > abs(leader - goal).sum()
        assert len(stages) > 95

    def test_a_levels_walls_as_a_stage_give_the_same_level(self):
        for level in range(12):
            stage = botyard.level_stage(STREET, level)
            batches = [botyard.make_batch(STREET, **options) for options in ({}, {"stage": stage})]
            for batch in batches:
                batch.reset(seed=level)
            assert np.array_equal(*(batch.state() for batch in batches))

    def lay_out(self, *places):
        """The leader at (125, 125), robots at some places, and the goal at (625, 625)."""
        batch = started(STREET, stage=arena(HOOK), rotate=False, robots=len(places) + 2)
        batch.game().goal.x = batch.game().goal.y = 625
        poses = [*places, (625, 690), (125, 125)]
        carry(batch, {name: (*place, 0) for name, place in zip(batch.agents, poses)})
        return batch

    ROUND_THE_WALL = (*((x, 125) for x in range(260, 801, 135)), (800, 270), (800, 415), (790, 560))

    def test_a_street_that_reaches_the_goal_for_five_seconds_succeeds(self):
        batch = self.lay_out(*self.ROUND_THE_WALL, (700, 600))
        stand(batch, 120, turning=2)
        assert batch.metrics["street_length"][0, 0] == 3
        stand(batch, 99)
        assert batch.metrics["progress"][0, 0] == 1
        assert not batch.terminated.any()
        assert stand(batch, 1) == 10
        assert batch.terminated.all()

    def test_neither_a_link_nor_the_goal_is_reached_through_a_wall(self):
        batch = self.lay_out((125, 270), (125, 415), (125, 560))
        stand(batch, 1)
        assert batch.metrics["street_length"][0, 0] == 3
        batch = self.lay_out(*self.ROUND_THE_WALL[:-1], (670, 484))
        stand(batch, 120)
        assert batch.metrics["street_length"][0, 0] == 9
        assert not batch.terminated.any()

    def test_only_the_scout_senses_the_goal_and_it_is_the_learner(self):
        batch = self.lay_out((625, 560))
        stand(batch, 1)
        lights = batch.layout.unpack(batch.obs[0])["light"]
        assert lights == pytest.approx([0, 1 - 0.65**2, 0])
        assert batch.agents[batch.world.learner] == "scout_0"


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        (DECIDE, {"register_behaviors": "010101"}, "no robot senses quality 3"),
        (STREET, {"register_behaviors": "000001"}, "at least one scout"),
        (STREET, {"register_behaviors": "000102"}, "needs one leader"),
        (STREET, {"width": 1100}, "multiples of 250 mm, not 1100 × 1000"),
    ],
)
def test_a_task_that_cannot_be_played_is_refused(env_id, options, cause):
    with pytest.raises(BotyardError, match=cause):
        make_world(env_id, **options)
