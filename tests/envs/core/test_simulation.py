import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import botyard
from botyard.envs.core.engine.seats.group import SeatGroup
from botyard.envs.core.engine.simulation import Simulation
from botyard.envs.wumpus.state import Action
from botyard.make import Seating, make_world


@pytest.mark.parametrize("compiled", [True, False])
def test_a_simulation_plays_as_a_batch_does(compiled):
    batch = botyard.make_batch("example/Tug-v0", 3, autoreset="disabled")
    simulation = Simulation(batch.world, 3, compiled=compiled)
    group = SeatGroup(simulation, batch.seats)
    batch.reset(5)
    simulation.reset(5)
    batch.action_space.seed(0)
    for _ in range(4):
        actions = np.array([batch.action_space.sample() for _ in range(3 * batch.num_seats)])
        group.actions[:] = actions.reshape(group.actions.shape)
        group.submit()
        simulation.step()
        group.observe()
        obs, *_ = batch.step(actions.reshape(3, batch.num_seats, *batch.action_space.shape))
        np.testing.assert_array_equal(group.obs, obs)


def test_a_lone_turn_moves_one_seat_and_counts_as_a_round():
    simulation = Simulation(make_world("Wumpus-v0", hunters=2), compiled=False)
    simulation.reset(0)
    group, players = SeatGroup(simulation, [0, 1]), simulation.game().players
    for rounds, seat in enumerate([1, 0], 1):
        before = players.heading.copy()
        group.actions[:] = Action.TURN_LEFT
        group.submit()
        simulation.take_turn(seat)
        assert np.flatnonzero(players.heading != before).tolist() == [seat]
        assert simulation.episodes["steps"][0] == rounds


def test_a_step_before_a_reset_is_refused():
    with pytest.raises(ResetNeeded):
        Simulation(make_world("Wumpus-v0")).step()


def test_a_seating_takes_its_options_and_leaves_the_rest():
    options = {"others": "idle", "opponents": None, "size": 6}
    seating, rest = Seating.split(options, others="scripted", opponents="scripted")
    assert (seating, rest) == (Seating("idle", "scripted"), {"size": 6})
