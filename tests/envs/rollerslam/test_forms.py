"""Features, pixels and flat actions, and the expert in each action form."""

import numpy as np
import pytest
from extracting import features_of

import botyard
from botyard.envs.core.engine.seats.group import SeatGroup
from botyard.envs.rollerslam.actions.conversion import FLAT, as_flat, with_near_targets
from botyard.envs.rollerslam.observe import pixels
from botyard.envs.rollerslam.observe.features import features_layout
from botyard.errors import BotyardError
from botyard.make import make_world

SMALL = "Rollerslam3v3-v0"


def look(match, observation):
    """What our first player observes in another form."""
    forms = {"observation": observation, "nearest": None}
    group = SeatGroup(match.batch.simulation, [match.seats[0]], forms)
    group.observe()
    return group.layout.present(group.obs[0, 0])


def test_features_list_the_nearest_first_and_leave_zeros_for_the_rest(position):
    match = position([10 + 0j, 10 + 24j, 18 + 0j], [2 + 0j], ball=21 + 0j)
    match.step()
    seen = features_layout(1).unpack(look(match, "features"))
    assert seen["mate_nearness"] == pytest.approx([1, 0.5, 0])
    assert seen["mate_direction"].ravel() == pytest.approx([8 / 8.5, 0, 0, 24 / 24.5, 0, 0])
    assert seen["opponent_direction"][0] == pytest.approx([-8 / 8.5, 0])
    assert (seen["mate_beaten"], seen["mate_rank"], seen["opponent_beaten"]) == (0, 1, 1)


def test_the_extractor_gives_what_the_features_observation_holds():
    batch = botyard.make_batch("Rollerslam-v1", 2, team_size=4, red_size=2)
    group = SeatGroup(batch.simulation, range(6), {"observation": "features"})
    batch.reset(seed=0)
    for _ in range(300):
        obs = batch.step(batch.expert_action())[0]
        group.observe()
        assert np.array_equal(
            features_of(batch.world, "rink", obs.reshape(12, -1)), group.obs.reshape(12, -1)
        )
        assert all(row in group.layout.space() for row in group.obs[0])


def test_the_close_up_shows_each_thing_where_it_is_in_the_teams_frame(position):
    match = position([10 + 0j, 10 + 8j], [6 + 0j, -60 + 30j], ball=20 + 0j)
    match.step()
    picture = look(match, "pixels")
    close_up, whole = picture[:48, 64:], picture[:48, :64]
    places = {(24, 24): pixels.OWN, (12, 24): pixels.MATE, (24, 18): pixels.OPPONENT}
    for place, colour in (places | {(24, 39): pixels.BALL, (40, 40): pixels.FIELD}).items():
        assert tuple(close_up[place]) == colour
    assert np.argwhere((whole == pixels.OPPONENT).all(axis=2)).tolist() == [[14, 12], [24, 33]]


@pytest.mark.parametrize("observation", ["features", "pixels"])
def test_nearest_is_refused_where_it_would_hide_nobody(observation):
    with pytest.raises(BotyardError, match="nearest shortens the lists"):
        make_world(SMALL, observation=observation, nearest=2)


def test_continuous_expert_actions_give_the_same_orders():
    batch = botyard.make_batch(SMALL, 8)
    vectors = SeatGroup(batch.simulation, range(6), {"actions": "continuous"})
    obs, kinds = batch.reset(seed=0), set()
    players, world = batch.simulation.state.players, make_world(SMALL, actions="continuous")
    for _ in range(300):
        actions = batch.expert_action()
        converted = world.convert_actions(actions.reshape(48, 4), obs.reshape(48, -1), batch.world)
        vectors.actions[:] = converted.reshape(8, 6, 9)
        vectors.submit()
        theirs, speaks = players["order"].copy(), actions[..., 0] == 4
        obs = batch.step(actions)[0]
        ours = players["order"]
        assert np.array_equal(ours["action"], theirs["action"])
        assert np.allclose(ours["push"][~speaks], theirs["push"][~speaks], atol=1e-4)
        assert np.array_equal(
            ours[["word", "listener"]][speaks], theirs[["word", "listener"]][speaks]
        )
        kinds |= set(actions[..., 0].ravel())
    assert kinds == {1, 2, 3, 4}


def test_a_pass_to_a_team_mate_too_far_to_name_goes_by_the_compass():
    batch = botyard.make_batch(SMALL)
    obs = batch.reset(seed=0)[0, :1].copy()
    seen = batch.layout.unpack(obs)
    seen["body"][0, :2], seen["team"][0, :, :2] = 0, [(0, 0), (0, -0.4), (0.1, 0)]
    actions = with_near_targets(np.array([[2, 18, 7, 2]]), obs, batch.game().rules, 1)
    assert actions.tolist() == [[2, 12, 7, 0]]


def test_flat_choices_keep_an_actions_job():
    assert as_flat(FLAT).tolist() == list(range(len(FLAT)))
    actions = np.array([[1, 15, 4, 0], [1, 9, 1, 0], [3, 18, 4, 2], [2, 18, 3, 1], [2, 18, 7, 9]])
    expected = [[1, 15, 7, 0], [1, 0, 0, 0], [2, 18, 7, 2], [2, 18, 5, 1], [0, 0, 0, 0]]
    assert FLAT[as_flat(actions)].tolist() == expected


def test_the_flat_expert_beats_chasers_and_keeps_to_the_mask():
    batch = botyard.make_batch(SMALL, 16, actions="flat", opponents="chase")
    batch.reset(seed=0)
    assert np.flatnonzero(batch.action_mask[0, 0] == 0).tolist() == list(range(20, 30))
    for _ in range(600):
        actions = batch.expert_action()
        assert np.take_along_axis(batch.action_mask, actions[..., None], 2).all()
        batch.step(actions)
    assert batch.metrics["win"].mean() > 0.8
