"""Properties of random stages, checked by brute force."""

import numpy as np
import pytest
import swarm_oracle as oracle
from hypothesis import given, settings
from hypothesis import strategies as st
from swarms import order

import botyard
from botyard.envs.swarm.handling import carry
from botyard.stages import Arena


@st.composite
def stages(draw, most=3):
    rows, columns = draw(st.integers(1, most)), draw(st.integers(1, most))
    cells = st.lists(st.tuples(st.integers(0, rows - 1), st.integers(0, columns - 1)), max_size=8)
    return Arena(rows, columns, draw(cells), draw(cells))


class Crowd:
    """Robots that mostly drive flat out, so that they press against each other and the walls."""

    def __init__(self, stage, rotate, seed, per_cell):
        self.count, self.rng = stage.rows * stage.columns * per_cell, np.random.default_rng(seed)
        self.walls = oracle.walls_of(stage, rotate)
        self.batch = botyard.make_batch(
            "SwarmWander-v0", stage=stage, rotate=rotate, robots=self.count, actions="full"
        )
        self.batch.reset(seed)
        self.robots = self.batch.game().robots

    @property
    def places(self):
        return self.robots.x + 1j * self.robots.y

    def step(self, sending=None, times=1):
        for _ in range(times):
            actions = np.zeros((1, self.count, 25))
            if sending:
                actions[0] = [order(0, 0, *message) for message in sending]
            actions[0, :, :2] = self.rng.uniform([-1.5, -0.6], [4, 1], (self.count, 2))
            self.batch.step(actions)
        return self.batch.layout.unpack(self.batch.obs[0])


CROWDS = {"stage": stages(), "rotate": st.booleans(), "seed": st.integers(0, 2**32)}


@settings(max_examples=40)
@given(**CROWDS, per_cell=st.sampled_from([2, 8, 25]))
def test_bodies_never_overlap_or_cross_a_wall(stage, rotate, seed, per_cell):
    crowd = Crowd(stage, rotate, seed, per_cell)
    for _ in range(60):
        before = crowd.places
        crowd.step()
        # Nowhere on its way is a body in a wall or in another, so none has tunnelled.
        for share in (0, 0.25, 0.5, 0.75, 1):
            places = before + share * (crowd.places - before)
            apart = abs(places[:, None] - places) + np.diag([np.inf] * len(places))
            assert apart.min() >= 30
            assert oracle.distance_to_segments(places[:, None], *crowd.walls.T).min() >= 15
        assert abs(crowd.places - before).max() <= 15 + 1e-9


@settings(max_examples=30)
@given(**CROWDS, per_cell=st.sampled_from([1, 3, 8]))
def test_readings_match_a_fan_of_rays(stage, rotate, seed, per_cell):
    crowd = Crowd(stage, rotate, seed, per_cell)
    seen = crowd.step(times=1 + seed % 20)["readings"] * 255
    for seat in range(min(crowd.count, 20)):
        expected = oracle.readings(seat, crowd.places, crowd.robots.heading, crowd.walls)
        assert seen[seat] == pytest.approx(expected, abs=0.05)


@settings(max_examples=30)
@given(**CROWDS, per_cell=st.sampled_from([3, 8]))
def test_messages_reach_exactly_those_in_sight(stage, rotate, seed, per_cell):
    crowd = Crowd(stage, rotate, seed, per_cell)
    crowd.step(times=seed % 10)
    sending = [
        (int(crowd.rng.integers(2**16)), np.flatnonzero(crowd.rng.random(6) < 0.7).tolist())
        for _ in range(crowd.count)
    ]
    seen = crowd.step(sending)
    for seat in range(crowd.count):
        heard = oracle.messages(seat, crowd.places, crowd.robots.heading, crowd.walls, sending)
        assert np.flatnonzero(seen["strengths"][seat]).tolist() == sorted(heard)
        for channel, (strength, payload) in heard.items():
            assert seen["strengths"][seat, channel] * 255 == pytest.approx(strength, abs=1e-3)
            assert seen["messages"][seat, channel] @ 2 ** np.arange(16) == payload


@settings(max_examples=30)
@given(stage=stages(), seed=st.integers(0, 2**32))
def test_the_street_is_the_longest_chain(stage, seed):
    count = 2 + 4 * stage.rows * stage.columns
    batch = botyard.make_batch("SwarmStreet-v0", stage=stage, robots=count)
    batch.reset(seed)
    actions = np.zeros((1, count, 9), int)
    actions[0, :, 0] = np.random.default_rng(seed).choice([0, 0, 0, 0, 0, 1, 4], count)
    batch.step(actions)
    robots, stopped = batch.game().robots, np.flatnonzero(actions[0, :-2, 0] == 0)
    walls = oracle.walls_of(stage, rotate=True)
    expected = oracle.longest_street(count - 1, stopped, robots.x + 1j * robots.y, walls)
    assert batch.metrics["street_length"][0, 0] == expected


@settings(max_examples=10)
@given(**CROWDS)
def test_no_robot_is_favoured_by_its_seat(stage, rotate, seed):
    first, second = (Crowd(stage, rotate, seed, per_cell=12) for _ in "ab")
    poses = first.robots[["x", "y", "heading"]].tolist()
    seats = first.rng.permutation(first.count)
    carry(second.batch, dict(zip(second.batch.agents, (poses[seat] for seat in seats))))
    second.batch.game().visited[:] = first.batch.game().visited
    for _ in range(40):
        actions = first.rng.uniform(-0.5, 1, (1, first.count, 25))
        first.batch.step(actions)
        second.batch.step(actions[:, seats])
    ours, theirs = (crowd.batch.layout.unpack(crowd.batch.obs[0]) for crowd in (first, second))
    assert np.array_equal(first.places[seats], second.places)
    assert np.array_equal(first.robots.points[seats], second.robots.points)
    assert all(np.array_equal(ours[name][seats], theirs[name]) for name in ours.keys() - {"id"})
