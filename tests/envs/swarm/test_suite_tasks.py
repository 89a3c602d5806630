"""The rules and the features of choosing a site, and of a street to a goal."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from swarms import arena

import botyard
from botyard import BotyardError
from botyard.envs.swarm.actions import Motion
from botyard.envs.swarm.handling import carry
from botyard.make import make_world
from botyard.swarm import action

DECIDE, STREET = "SwarmDecide-v0", "SwarmStreet-v1"
VOTE, GOAL = "SwarmDecide-v1", "SwarmGoal-v0"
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
    @pytest.mark.parametrize(("size", "radius"), [(0.1, 80), (0.22, 176)])
    def test_a_site_ends_at_its_share_of_the_shorter_side(self, size, radius):
        batch = started(VOTE, width=1200, site_size=size)
        gather(batch, 3)
        site = batch.game().sites[0]
        inside, outside = (site.x + radius - 1, site.y, 0), (site.x, site.y + radius + 1, 0)
        carry(batch, {"robot_0": inside, "robot_1": outside})
        stand(batch, 1)
        assert (batch.layout.unpack(batch.obs[0])["light"][:2].ravel() > 0).tolist() == [
            True,
            False,
        ]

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


class TestBindingVotes:
    @pytest.mark.parametrize(
        ("env_id", "ticks", "moves"), [(VOTE, 99, True), (VOTE, 100, False), (DECIDE, 100, True)]
    )
    def test_a_robot_that_has_stood_in_a_site_for_five_seconds_stays(self, env_id, ticks, moves):
        batch = started(env_id)
        gather(batch, 0)
        stand(batch, ticks, turning=0)
        stand(batch, 1, turning=1)
        assert bool(batch.layout.unpack(batch.obs[0])["turn"][1]) == moves

    def test_two_different_votes_end_the_episode_as_a_failure(self):
        batch = started(VOTE)
        best = batch.game().counters.best_site
        gather(batch, best)
        other = batch.game().sites[(best + 1) % 4]
        carry(batch, {"robot_0": (other.x, other.y, 0)})
        stand(batch, 150, turning=0)
        stand(batch, 99)
        assert not batch.terminated.any()
        assert stand(batch, 1) == 0
        assert batch.terminated.all()
        assert not batch.metrics["success"].any()

    def test_votes_for_the_best_site_succeed_and_bind_nobody_in_the_next_episode(self):
        batch = started(VOTE)
        gather(batch, batch.game().counters.best_site)
        stand(batch, 150, turning=0)
        assert stand(batch, 100) == pytest.approx(10 + 1 / 7)
        batch.reset(seed=0)
        gather(batch, 0)
        stand(batch, 50)
        stand(batch, 1, turning=1)
        assert batch.layout.unpack(batch.obs[0])["turn"][1] > 0

    def test_the_features_keep_what_was_sensed_and_what_was_heard(self):
        batch = started(VOTE, features="facts")
        qualities = batch.state_layout.unpack(batch.state())["qualities"][0].copy()
        for site, word in ((1, 15), (2, 6)):
            gather(batch, site)
            batch.step([[action(Motion.STOP, word), *[action(Motion.STOP)] * 6]])
        kept = batch.layout.unpack(batch.obs[0])
        assert kept["visited"][1, 1:3].all()
        assert np.array_equal(kept["sensed"][1, 1:3], qualities[1:3] * [0, 1, 0, 0])
        assert np.flatnonzero(kept["heard"][1]).tolist() == [6, 15]
        assert not kept["heard"][2].any()  # robot 1 stands between it and the speaker


@pytest.mark.parametrize(
    ("motion", "ticks", "degrees"),
    [(Motion.FORWARD, 12, 4), (Motion.SLOWLY_FORWARD, 36, 4), (Motion.STOP, 12, 0)],
)
def test_slipping_wheels_turn_a_robot_by_its_distance_and_it_does_not_notice(
    motion, ticks, degrees
):
    """Twelve draws from -2° to 2° have a standard deviation of 4°."""
    batch = started(VOTE, 100, wheel_slip=2)
    before = np.array([batch.game(row).robots.heading for row in range(100)])
    for _ in range(ticks):
        batch.step(np.tile(action(motion), (100, 7, 1)))
        assert not batch.layout.unpack(batch.obs)["turn"].any()
    after = np.array([batch.game(row).robots.heading for row in range(100)])
    assert np.std((after - before + 180) % 360) == pytest.approx(degrees, abs=0.3)


@pytest.mark.parametrize(("senses", "speed"), [(True, 0), (False, 1)])
def test_a_wall_stops_a_robot_whether_or_not_it_senses_the_contact(senses, speed):
    batch = started(VOTE, senses_contact=senses, wheel_slip=0)
    gather(batch, 0)
    carry(batch, {"robot_0": (780, 400, 0)})
    for _ in range(3):
        batch.step([[action(Motion.FORWARD), *[action(Motion.STOP)] * 6]])
    seen = batch.layout.unpack(batch.obs[0])
    assert batch.game().robots[0].x == pytest.approx(785)
    assert (seen["speed"][0], seen["blocked"][0]) == (speed, senses)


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


class TestScent:
    def test_walls_and_leader_leave_three_cells_that_are_equally_likely_to_be_the_goal(self):
        batch, places = started(GOAL, 300, rotate=False), []
        cells = np.array(list(np.ndindex(4, 4)))
        for row in range(300):
            game = batch.game(row)
            leader, goal = (
                [3 - end.y // 250, end.x // 250] for end in (game.robots[-1], game.goal)
            )
            distances = cell_distances(batch.world.level_stage(game))[int(np.dot(leader, [4, 1]))]
            possible = cells[(distances == 5) & (abs(cells - leader).sum(axis=1) < 5)].tolist()
            assert len(possible) >= 3
            places.append(possible.index(goal))
        assert np.bincount(places).max() < 0.38 * 300

    def in_the_hook(self, **options):
        """The first level whose goal is in the top left cell. The way leads round the right."""
        options |= {"stage": arena(HOOK), "rotate": False, "robots": 2, "goal_cells": 9}
        batch = botyard.make_batch(GOAL, autoreset="disabled", possible_goals=1, **options)
        for seed in range(100):
            batch.reset(seed=seed)
            if (batch.game().goal.x, batch.game().goal.y) == (125, 875):
                return batch
        raise AssertionError

    @pytest.mark.parametrize(
        ("place", "way"),
        [((225, 955), np.hypot(100, 80)), ((325, 875), 75 + 125), ((125, 375), 125 + 7.5 * 250)],
    )
    def test_the_scent_fades_along_the_way_round_the_walls(self, place, way):
        batch = self.in_the_hook()
        carry(batch, {"scout_0": (*place, 0)})
        stand(batch, 1)
        expected = batch.game().goal.scent * np.exp(-way / 1000) / 255
        assert batch.layout.unpack(batch.obs[0])["light"] == pytest.approx([expected, 0])

    def test_its_strength_differs_from_level_to_level(self):
        batch = started(GOAL, 100)
        strengths = [batch.game(row).goal.scent for row in range(100)]
        assert 16 <= min(strengths) < 20 < 100 < max(strengths) <= 128

    @pytest.mark.parametrize("heading", [60, -60, 150])
    def test_two_steps_with_a_turn_between_show_the_features_where_it_rises(self, heading):
        batch = self.in_the_hook(features="scent", wheel_slip=0)
        carry(batch, {"scout_0": (100, 375, heading)})
        for motion in (Motion.STOP, Motion.FORWARD, Motion.LEFT_10, Motion.SLOWLY_FORWARD):
            batch.step([[action(motion)] * 2])
        scout = batch.game().robots[0]
        angle = np.arctan2(375 - scout.y, 250 - scout.x) - np.radians(scout.heading)
        uphill = batch.layout.unpack(batch.obs[0])["uphill"][0]
        assert uphill[:2] == pytest.approx([np.sin(angle), 1 - np.cos(angle)], abs=0.03)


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
