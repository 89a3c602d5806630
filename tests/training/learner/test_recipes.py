import gymnasium as gym
import numpy as np
import pytest
from learners import learner_for, policy_of

import botyard
from botyard import BotyardError
from botyard.maze import Move
from botyard.registry import TASKS, short_id
from botyard.training.learner.recipes import FOLDER
from botyard.training.runs.plan import plan

IDS = [short_id(name) for name in TASKS if name.startswith("botyard/")]
MAY_HAVE_TEACHERS = ("Swarm", "Rollerslam-", "RollerslamTeam-")


def test_every_bundled_id_has_a_recipe():
    assert {path.stem for path in FOLDER.glob("*.toml")} == set(IDS)


@pytest.mark.parametrize("name", IDS)
def test_only_the_swarm_and_the_full_match_have_teachers_and_each_curriculum_can_be_made(name):
    run = plan(name)
    assert run["recipe"]["imitate"] is None or name.startswith(MAY_HAVE_TEACHERS)
    assert len(learner_for(name).env.lessons) == len(run["recipe"]["curriculum"]) + 1


@pytest.mark.parametrize(
    ("env_id", "options", "features", "outputs"),
    [
        ("NanoBot-v0", {"observation": "percepts"}, "percepts", 6),
        ("NanoBot-v0", {"features": "percepts", "choices": ["MOVE", "LEAVE"]}, "percepts", 2),
        ("SwarmWander-v0", {"actions": "full"}, "infrared", 25),
        ("SwarmStreet-v0", {"actions": "flat", "observation": "pixels"}, None, 3),
        ("NanoBotDrive-v0", {"actions": "flat"}, "wheels", 51),
        ("RollerslamShoot-v0", {"actions": "discrete"}, "rink", 5 + 19 + 8 + 1),
        ("MazeTiles-v0", {"observation": "raw"}, "raw", 12),
        ("MazeRaw-v0", {"observation": "sensors"}, "maze", 11),
    ],
)
def test_a_recipe_follows_the_users_forms(env_id, options, features, outputs):
    env = learner_for(env_id, options).env
    assert (env.config.features, env.decoder.outputs) == (features, outputs)


def test_a_small_rollerslam_team_passes_to_nobody_that_it_lacks():
    learner = learner_for("Rollerslam3v3-v0", {"team_size": 2}, curriculum=[])
    learner.next_point()
    allowed = (learner.observed.mask_logits == 0).any(dim=0).any(dim=0).numpy()
    actions = learner.env.world.action_set().expanded(np.flatnonzero(allowed)[:, None])
    assert set(actions[:, -1].tolist()) == {0, 1}


@pytest.mark.parametrize(
    ("env_id", "options", "hp"),
    [
        ("WumpusDeduce-v0", {"num_levels": 1_000_000}, {}),
        ("WumpusDeduce-v0", {"fog": True}, {}),
        ("WumpusDeduce-v0", {"action_repeat": 2}, {}),
        ("WumpusDeduce-v0", {}, {"imitate": "scripted"}),
        ("Rollerslam-v0", {"drag": 0.5}, {}),
        ("Rollerslam-v0", {}, {"features": None}),
        ("SwarmStreet-v0", {"message_loss": 0.1}, {"imitate": "reflex"}),
    ],
    ids=str,
)
def test_a_setting_removes_nothing_else(env_id, options, hp):
    usual, run = plan(env_id), plan(env_id, 0, options, hp)
    before, after = (each["recipe"] | each["policy"] for each in (usual, run))
    assert usual["recipe"]["curriculum"]
    assert {name for name in after if after[name] != before[name]} <= {*options, *hp}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(4, 1), (6, 2), (8, 4), (10, 7)]),
        ({"size": 9}, [(9, 1), (9, 2), (9, 4), (9, 7)]),
        ({"ranges": {"size": [9, 9]}}, [(9, 1), (9, 2), (9, 4), (9, 7)]),
        (
            {"ranges": {"trap_probability": [0.1, 0.1]}},
            [(4, None), (6, None), (8, None), (10, None)],
        ),
        ({"trap_probability": 0.1}, [(4, None), (6, None), (8, None), (10, None)]),
    ],
    ids=str,
)
def test_an_option_is_laid_over_every_part_of_the_wumpus_curriculum(options, expected):
    worlds = [lesson.world for lesson in learner_for("WumpusDeduce-v0", options).env.lessons]
    configs = [(world.variants or [world])[0].config for world in worlds]
    assert [(config.size, config.traps) for config in configs] == expected


def test_a_stage_takes_the_place_of_the_wumpus_curriculums_sizes():
    lessons = learner_for("Wumpus-v0", {"stage": "textbook"}).env.lessons
    assert [lesson.world.shape for lesson in lessons] == [(4, 4)] * 4
    assert [lesson.world.controls.weights is None for lesson in lessons] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("env_id", "options", "hp", "cause"),
    [
        ("Wumpus-v0", {"traps": 20}, {}, r"the curriculum sets .*'size': 4.*curriculum=\[\]"),
        ("Wumpus-v0", {}, {"critic": "state"}, r"the critic's state.*curriculum=\[\]"),
        ("WumpusDeduce-v0", {"features": "cave"}, {}, "choose from percepts"),
        ("NanoBot-v0", {"action_repeat": 2}, {"action_repeat": 3}, "given twice"),
        ("NanoBot-v0", {"observation": "pixels"}, {"masks": True}, "masks has no effect"),
        ("MazeCamera-v0", {"camera_width": 128}, {}, "set camera_height too"),
    ],
    ids=str,
)
def test_what_cannot_go_with_a_recipe_is_refused(env_id, options, hp, cause):
    with pytest.raises(BotyardError, match=cause):
        learner_for(env_id, options, **hp)


@pytest.mark.parametrize(
    ("options", "gap"),
    [({}, 0), ({"features": "images"}, 0.05), ({"camera_width": 128, "camera_height": 9}, 0)],
    ids=str,
)
def test_the_maze_cameras_give_the_same_inputs_in_training_as_in_play(options, gap):
    env = learner_for("MazeCamera-v0", options, seats=4, curriculum=[]).env
    env.start(0)
    played = botyard.make_batch("MazeCamera-v0", 4, **options | {"features": env.config.features})
    ours, theirs = (batch.reset(seed=0) for batch in (env.batches[0], played))
    assert ours[..., :576].any()
    assert np.abs(ours - theirs).mean() <= gap


def test_the_users_repeat_and_form_of_picks_replace_the_rollerslam_recipes():
    env = learner_for("RollerslamShoot-v0", {"action_repeat": 2}, actions=None).env
    assert (env.world.controls.action_repeat, env.decoder.sizes) == (2, [5, 19, 8, 1])


def test_a_nanobot_limit_beside_repeats_counts_decisions_as_in_every_env():
    options = {"action_repeat": 4, "max_episode_steps": 25}
    env = learner_for("NanoBot-v0", options).env
    env.start(0)
    expected = botyard.make_batch("NanoBot-v0", **options).max_world_steps
    assert env.batches[0].max_world_steps == expected == 100


def test_masks_that_are_asked_for_are_used_beside_the_mazes_features():
    runs = (plan("Maze-v0", 0, {"observation": "features"}, hp) for hp in ({}, {"masks": True}))
    assert [run["policy"]["masks"] for run in runs] == [False, True]


def test_a_maze_policy_with_a_battery_sees_it_and_may_wait():
    learner = learner_for("MazeTiles-v0", {"rules": 27}, seats=4, steps=32)
    learner.next_point()
    env = gym.make("botyard/MazeTiles-v0", rules=27).unwrapped
    env.reset(seed=0)
    obs = env.step(0)[0]
    for policy in (policy_of(learner), botyard.load_policy("pretrained", env)):
        inputs = policy.onnx_inputs(obs)
        assert inputs["features"][0, -1] == obs[env.layout["battery"]] < 1
        assert inputs["mask"][0, Move.WAIT]
    assert learner.network().layers[0].weight[:, -1].all()


@pytest.mark.parametrize(
    ("algo", "hp", "cause"),
    [
        (
            "ppo",
            {"learnig_rate": 1},
            "hyper-parameter 'learnig_rate'; did you mean 'learning_rate'",
        ),
        ("ppo", {"action_repeats": 2}, "did you mean 'action_repeat'"),
        ("ppo", {"lens": "cave"}, "lens is now features"),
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
