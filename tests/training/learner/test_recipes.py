import numpy as np
import pytest
from learners import learner_for

import botyard
from botyard import BotyardError
from botyard.policies.features import make_extractor
from botyard.registry import TASKS, short_id
from botyard.training.learner.experiments.plan import plan
from botyard.training.learner.tuned import RECIPES

IDS = [short_id(name) for name in TASKS if name.startswith("botyard/")]


def test_every_bundled_id_has_a_recipe():
    assert set(RECIPES) == set(IDS)


@pytest.mark.parametrize("name", IDS)
def test_a_recipe_has_no_teacher_and_its_whole_curriculum_can_be_made(name):
    run = plan(name)
    assert run["recipe"]["imitate"] is None
    assert len(learner_for(name).env.lessons) == len(run["recipe"]["curriculum"]) + 1


@pytest.mark.parametrize(
    ("env_id", "options", "lens", "outputs"),
    [
        ("NanoBot-v0", {"observation": "percepts"}, "percepts", 6),
        ("SwarmWander-v0", {"actions": "full"}, "infrared", 25),
        ("SwarmStreet-v0", {"actions": "flat", "observation": "pixels"}, "pixels", 170),
        ("RollerslamShoot-v0", {"actions": "flat"}, "rink", 31),
        ("MazeTiles-v0", {"observation": "raw"}, "raw", 12),
        ("MazeRaw-v0", {"observation": "sensors"}, "maze", 11),
    ],
)
def test_a_recipe_follows_the_users_forms(env_id, options, lens, outputs):
    env = learner_for(env_id, options).env
    assert (env.policy_config.lens, env.decoder.outputs) == (lens, outputs)


def test_a_small_team_passes_to_nobody_that_it_lacks():
    decoder = learner_for("Rollerslam-v0", {"team_size": 2}).env.decoder
    picks = [[min(pick, size - 1) for size in decoder.sizes] for pick in range(decoder.outputs)]
    assert set(decoder.actions(np.array(picks))[:, -1].tolist()) == {0, 1}


@pytest.mark.parametrize(
    ("options", "hp"),
    [
        ({"team_size": 5}, {}),
        ({"opponents": "chase"}, {}),
        ({}, {"critic": "state"}),
        ({}, {"lens": "plain"}),
        ({}, {"imitate": "chase"}),
    ],
    ids=str,
)
def test_a_curriculum_is_for_the_task_as_it_comes(options, hp):
    assert len(learner_for("Rollerslam-v0", options, **hp).env.lessons) == 1


@pytest.mark.parametrize(
    ("options", "hp"), [({}, {}), ({}, {"lens": "images"}), ({"camera_width": 128}, {})], ids=str
)
def test_the_maze_cameras_give_the_same_inputs_in_training_as_in_play(options, hp):
    env = learner_for("MazeCamera-v0", options, seats=4, curriculum=[], **hp).env
    env.start(0)
    played, inputs = botyard.make_batch("MazeCamera-v0", 4, **options), []
    for batch in (env.batches[0], played):
        batch.reset(seed=0)
        inputs.append(
            make_extractor(env.policy_config.lens, batch.world).inputs(batch.flat_obs[:, 0])
        )
    assert inputs[0][:, :576].any()
    assert np.array_equal(*inputs)


def test_the_users_repeat_and_form_of_picks_replace_the_recipes():
    env = learner_for("RollerslamShoot-v0", {"action_repeat": 2}, flat=False).env
    assert (env.world.controls.action_repeat, env.decoder.sizes) == (2, [5, 19, 8])


@pytest.mark.parametrize(
    ("algo", "hp", "cause"),
    [
        (
            "ppo",
            {"learnig_rate": 1},
            "hyper-parameter 'learnig_rate'; did you mean 'learning_rate'",
        ),
        ("ppo", {"repeats": 2}, "did you mean 'repeat'"),
        ("ppo", {"buffer_size": 9}, "of sb3-dqn, sb3-sac, not of ppo"),
        ("ppo", {"gamma": 1.01}, "gamma must be a number from 0 to 1"),
        ("ppo", {"seconds": None, "steps": None}, "would never end"),
        ("ppo", {"layers": []}, "one width or more"),
        ("ppo", {"layers": 64}, "layers must be a list"),
        ("ppo", {"imitate": len}, "stores its settings as JSON"),
        ("sb3-ppo", {"masks": True}, "cannot use masks"),
        ("sb3-dqn", {"temperature": 1}, "no temperature"),
        ("sb3-pp0", {}, "did you mean 'sb3-ppo'"),
    ],
)
def test_a_wrong_hyper_parameter_is_named(algo, hp, cause):
    with pytest.raises(BotyardError, match=cause):
        plan("NanoBot-v0", hp=hp, algo=algo)


def test_a_budget_in_seconds_replaces_the_recipes_steps_and_a_count_may_be_written_1e6():
    timed, both = (
        plan("Tug-v0", hp={"seconds": 9} | more)["recipe"] for more in ({}, {"steps": 1e6})
    )
    assert [(each["steps"], each["seconds"]) for each in (timed, both)] == [(None, 9), (10**6, 9)]


def test_self_play_leaves_half_of_the_run_for_ppo():
    run = plan("MazeTiles-v0", 0, {"observation": "camera"}, {"self_play": True})
    assert run["recipe"]["imitation_share"] == 0.5
