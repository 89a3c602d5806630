import dataclasses
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import botyard
from botyard import BotyardError
from botyard.make import make_world
from botyard.policies.features import make_extractor
from botyard.policies.network import Network, NetworkPolicy, PolicyConfig
from botyard.registry import TASKS, short_id
from botyard.training.learner.recipes import RECIPES, Recipe, recipe_for

torch = pytest.importorskip("torch")
sb3 = pytest.importorskip("stable_baselines3")

from botyard.training.learner.muon import orthogonalised  # noqa: E402
from botyard.training.learner.ppo import Learner  # noqa: E402

SMALL = {"seats": 80, "rollout_steps": 8, "steps": 1280, "minibatch": 320, "layers": (32,)}


def learner_for(env_id, options=None, policy_config=None, **changes):
    options = options or {}
    forms = {name: value for name, value in options.items() if name != "max_episode_steps"}
    recipe, own = recipe_for(make_world(env_id, **forms))
    recipe = dataclasses.replace(recipe, **SMALL | changes)
    return Learner(env_id, recipe.options | options, recipe, policy_config or own, 0)


def trained(learner):
    points = []
    while learner.num_timesteps < learner.total_steps:
        points.append(learner.next_rollout())
    return points


def policy_of(learner, **changes):
    world = learner.training_env.batches[0].world
    policy_config = dataclasses.replace(learner.policy_config, **changes)
    return NetworkPolicy(
        "copy", learner.policy.export(), policy_config, world, world.config.forms()
    )


def test_every_bundled_id_has_a_recipe_within_twenty_million_samples():
    assert set(RECIPES) == {short_id(name) for name in TASKS if name.startswith("botyard/")}
    assert max(recipe.steps for recipe, _ in RECIPES.values()) <= 20_000_000


def test_every_recipe_imitates_and_then_runs_ppo(env_id):
    learner = learner_for(env_id, imitate="random" if "Exact" in env_id else "scripted")
    learner.imitation_steps = learner.samples
    first, *_, last = trained(learner)
    assert first["train/imitation_loss"] > 0
    assert last["train/approx_kl"] > 0
    assert "train/imitation_loss" not in last


@pytest.mark.parametrize("env_id", ["NanoBot-v0", "Tug-v0", "TugExact-v0"])
def test_exported_weights_sample_as_torch_does(env_id):
    learner = learner_for(env_id)
    with torch.no_grad():
        learner.policy.actor.weight *= 100
    learner.training_env.start(0)
    rows = torch.tensor(learner.training_env.reset()[:1].repeat(20_000, axis=0))
    theirs = learner.training_env.decoder.actions(learner.policy(rows)[0].numpy())
    policy, obs = (
        policy_of(learner),
        learner.training_env.batches[0].obs[0, :1].repeat(20_000, axis=0),
    )
    ours = policy.predict(obs, policy.initial_state(range(len(obs))), deterministic=False)[0]
    assert theirs.std() > 0.1
    for moment in (np.mean, np.std):
        assert np.ravel(moment(ours, axis=0)) == pytest.approx(moment(theirs, axis=0), abs=0.04)


@pytest.mark.parametrize("env_id", ["Tug-v0", "TugExact-v0"])
def test_a_world_from_outside_learns_with_the_default_recipe(env_id):
    learner = learner_for(env_id, {"team_size": 1}, steps=12_800, reward_scale=30.0)
    trained(learner)
    ours, random = (
        botyard.evaluate(env_id, policy, 100, team_size=1, opponents="idle")["metrics"]["return"]
        for policy in (policy_of(learner), "random")
    )
    assert ours["ci95"][0] > random["ci95"][1]


def test_imitation_copies_a_teacher_whose_choice_earns_nothing(monkeypatch):
    def teacher(obs):
        return 1 + int(obs[14] or obs[16])  # facing up or down it turns right, and otherwise left

    monkeypatch.setitem(sys.modules, "school", SimpleNamespace(teacher=teacher))
    changes = {"imitate": "school:teacher", "imitation_share": 1.0, "imitation_rate": 0.03}
    learner = learner_for("NanoBot-v0", steps=25_600, **changes)
    trained(learner)
    obs = learner.training_env.batches[0].obs[:, 0]
    assert policy_of(learner).predict(obs)[0].tolist() == [teacher(row) for row in obs]


def test_the_maze_cameras_learn_from_a_teacher_that_sees_tokens_and_export_as_they_are():
    learner = learner_for("MazeTiles-v0", {"observation": "camera"}, seats=8, steps=256)
    points, training_env = trained(learner), learner.training_env
    assert points[-1]["train/imitation_loss"] < points[0]["train/imitation_loss"]
    rows, network = training_env.reset(), learner.policy.export()
    assert [weight.ndim for weight in network.weights] == [4, 4, 2, 2]
    ours = network.forward(rows[:, training_env.columns.inputs], training_env.extractor.image_shape)
    ours = torch.tensor(ours + rows[:, training_env.columns.mask_logits]).log_softmax(1)
    assert torch.allclose(
        ours, learner.policy.distribution_and_value(torch.tensor(rows))[0].parts[0].T, atol=1e-4
    )
    large = botyard.make_batch("MazeTiles-v0", 8, observation="camera").reset(seed=0)[:, 0]
    extractor = make_extractor("camera", make_world("MazeTiles-v0", observation="camera"))
    small = training_env.extractor.inputs(training_env.batches[0].reset(seed=0)[:, 0])
    assert np.abs(extractor.inputs(large) - small).mean() < 0.05


def test_a_teacher_must_share_the_learners_actions():
    with pytest.raises(BotyardError, match=r"only in its own forms.*`--imitate none`"):
        learner_for("Tug-v0", {"actions": "continuous"}, imitate="scripted")


def test_a_held_action_earns_the_rewards_of_its_own_episode_alone():
    learner = learner_for("NanoBot-v0", {"max_episode_steps": 4}, PolicyConfig(repeat=3))
    training_env, turn = learner.training_env, np.ones((80, 1), int)
    training_env.batches[0].reset(0)
    _, first, is_done, _ = training_env.step(turn)
    assert not is_done.any()
    _, second, is_done, infos = training_env.step(turn)
    assert is_done.all()
    assert np.allclose([first, second], [[-0.003], [-0.001]])
    last = infos[0]["terminal_observation"][training_env.columns.inputs]
    assert last[14:18].tolist() != training_env.reset()[0, 14:18].tolist()  # the headings


def test_self_play_takes_both_sides_and_its_pool_survives_a_checkpoint():
    learner = learner_for("WumpusArena-v0", self_play=True, imitate=None, steps=6400)
    assert [batch.agents[0] for batch in learner.training_env.batches] == [
        *("hunter_0", "hunter_0", "wumpus_0")
    ]
    trained(learner)
    again = learner_for("WumpusArena-v0", self_play=True, imitate=None, steps=6400)
    again.restore(learner.snapshot())
    assert len(again.pool.networks) == 8
    for ours, theirs in zip(learner.pool.networks, again.pool.networks):
        assert np.allclose(ours.weights[0], theirs.weights[0], atol=1e-3)
    assert np.array_equal(learner.pool.networks[-1].weights[0], learner.policy.export().weights[0])


def test_imitation_learns_nothing_from_the_rows_of_self_play():
    """The teacher is not asked there, and no continuous action can stand for that."""
    learner = learner_for("TugExact-v0", self_play=True, imitate="idle", imitation_share=1)
    idle = learner.training_env.batches[0].world.action_form().idle
    for _ in range(8):
        learner.num_timesteps = 0
        learner.next_rollout()
    distribution, _ = learner.policy.distribution_and_value(
        torch.tensor(learner.training_env.reset())
    )
    assert np.abs(distribution.mean.detach().numpy() - idle).mean() < 0.1


def test_a_seat_keeps_one_member_of_the_pool_for_its_episode():
    pool = learner_for("Tug-v0", self_play=True).pool
    pool.networks = [
        Network([np.zeros((5, 2))], [50.0 * np.eye(5)[2 + hands]], np.zeros(0))
        for hands in range(3)
    ]
    state, obs = pool.initial_state(range(300)), np.zeros((300, 2))
    first, second = (pool.predict(obs, state)[0][:, 1] for _ in range(2))
    assert np.array_equal(first, second)
    assert np.bincount(first).min() > 70


@pytest.mark.parametrize(
    ("env_id", "options", "extractor", "choices"),
    [
        ("NanoBot-v0", {"observation": "percepts"}, "plain", None),
        ("SwarmWander-v0", {"actions": "full"}, "infrared", None),
        ("Rollerslam-v0", {"team_size": 2}, "rink", (0, 1)),
    ],
)
def test_a_recipe_drops_what_the_users_options_rule_out(env_id, options, extractor, choices):
    policy_config = recipe_for(make_world(env_id, **options))[1]
    assert (policy_config.lens, policy_config.choices and policy_config.choices[-1]) == (
        extractor,
        choices,
    )


def test_orthogonalising_evens_out_singular_values_and_keeps_their_directions():
    torch.manual_seed(0)
    for shape in ((8, 30), (30, 8)):
        matrix = torch.randn(shape)
        left, _, right = torch.linalg.svd(matrix, full_matrices=False)
        assert torch.allclose(left.T @ orthogonalised(matrix) @ right.T, torch.eye(8), atol=0.35)


def test_a_recipe_checks_its_values():
    with pytest.raises(BotyardError, match="gamma must be a number from 0 to 1"):
        Recipe(gamma=1.01)


def test_a_saved_sb3_model_plays_as_it_did_and_only_where_it_fits(tmp_path):
    model = sb3.PPO("MlpPolicy", botyard.training.make_vec_env("NanoBot-v0"), seed=0)
    model.save(tmp_path / "model.zip")
    live, saved = (botyard.evaluate("NanoBot-v0", p, 20) for p in (model, tmp_path / "model.zip"))
    assert live["metrics"] == saved["metrics"]
    with pytest.raises(BotyardError, match="does not fit"):
        botyard.load_policy(tmp_path / "model.zip", "Tug-v0")


def test_a_recurrent_model_plays_other_seats_while_rows_restart_apart(tmp_path):
    contrib = pytest.importorskip("sb3_contrib")
    env = botyard.training.make_vec_env("WumpusArena-v0")
    contrib.RecurrentPPO("MlpLstmPolicy", env, seed=0).save(tmp_path / "lstm.zip")
    batch = botyard.make_batch("WumpusArena-v0", 3, others=tmp_path / "lstm.zip")
    actions = np.ones((3, batch.num_seats), int)
    batch.reset(seed=0), batch.step(actions)
    batch.reset(mask=np.array([True, False, False])), batch.step(actions)
    assert batch.metrics["length"][:, 0].tolist() == [1, 2, 2]
