"""A model is scored as it plays in the env that it was trained in, which is the oracle here."""

import cloudpickle
import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

import botyard
from botyard import BotyardError
from botyard.training import make_vec_env
from botyard.training.evaluation.setup import resolve

sb3 = pytest.importorskip("stable_baselines3")
contrib = pytest.importorskip("sb3_contrib")
vec_env = pytest.importorskip("stable_baselines3.common.vec_env")

ID, SEEDS, SHORT = "botyard/Wumpus-v0", range(12), {"max_episode_steps": 12, "size": 4}
MIRROR = (0, 2, 1, 3, 4, 5)  # left and right change places


def trained(env, algorithm=sb3.PPO, kind="MlpPolicy", **network):
    """One rollout fills its statistics. Large weights make its choices hang on every input."""
    model = algorithm(
        kind, env, n_steps=32, batch_size=32, n_epochs=1, seed=0, policy_kwargs=network
    )
    model.learn(1)
    for name, weights in model.policy.named_parameters():
        weights.data = weights.data.normal_(0, 0.5) if "weight" in name else weights.data * 0
    last, logits = model.policy.action_net, []
    with last.register_forward_hook(lambda layer, inputs, output: logits.append(output.data)):
        for _ in range(20):
            model.predict(model.get_env().reset())
    last.bias.data -= sum(logits)[0] / len(logits)  # so that no action always wins
    last.bias.data[3:] = -1000  # these actions would stall it
    return model


def greedy(model):
    """Have it pick up gold whenever its mask lets it. Without masks it would never move."""
    model.policy.action_net.bias.data[4] = 1000
    return model


def own_play(model):
    """Return each episode's score and the actions that the world was given."""
    env, played = model.get_env(), []
    if normalizer := model.get_vec_normalize_env():
        normalizer.training = False
    is_masked = isinstance(model, contrib.MaskablePPO)
    is_mirrored = isinstance(env, vec_env.DummyVecEnv) and env.env_is_wrapped(Mirrored)[0]
    for seed in SEEDS:
        env.seed(seed)
        obs, state, done, actions = env.reset(), None, np.zeros(1, bool), ()
        while not done[0]:
            masks = {"action_masks": np.stack(env.env_method("action_masks"))} if is_masked else {}
            action, state = model.predict(obs, state, deterministic=True, **masks)
            obs, _, done, infos = env.step(action)
            actions += (MIRROR[action[0]] if is_mirrored else action[0],)
        played.append((infos[0]["score"], actions))
    assert len(set(played)) > 2  # or any policy might match
    return played


def our_play(policy, deterministic=True, **options):
    """Likewise. The scores are `evaluate`'s, and the actions those of its runner."""
    options |= SHORT
    report = botyard.evaluate(ID, policy, seed=SEEDS, deterministic=deterministic, **options)
    runner = resolve(ID, policy, options, deterministic=deterministic).runner(len(SEEDS))
    runner.batch.reset(SEEDS)
    played = [()] * len(SEEDS)
    while not runner.is_over:
        steps = zip(played, runner.decide(), runner.batch.episodes["is_over"])
        played = [actions if is_over else (*actions, action) for actions, action, is_over in steps]
        runner.batch.advance()
    return list(zip(report["values"]["score"], played))


def ours(**options):
    return make_vec_env(ID, **SHORT, **options)


def singles(wrap=lambda env: env):
    return vec_env.DummyVecEnv([lambda: wrap(gym.make(ID, **SHORT))])


class Mirrored(gym.ActionWrapper):
    def action(self, action):
        return MIRROR[action]


def stacked(env):
    return wrappers.FlattenObservation(wrappers.FrameStackObservation(env, 3))


MODELS = {
    "plain uint8": lambda: trained(singles()),
    "VecNormalize": lambda: trained(vec_env.VecNormalize(ours())),
    "VecNormalize over uint8": lambda: trained(vec_env.VecNormalize(singles())),
    "VecFrameStack": lambda: trained(vec_env.VecFrameStack(vec_env.VecNormalize(ours()), 2)),
    "Gymnasium's wrappers": lambda: trained(singles(lambda env: stacked(Mirrored(env)))),
    "forms and repeats": lambda: trained(ours(observation="percepts", action_repeat=2)),
    "masks": lambda: greedy(trained(ours(), contrib.MaskablePPO)),
    "recurrent": lambda: trained(
        ours(), contrib.RecurrentPPO, "MlpLstmPolicy", lstm_hidden_size=16
    ),
    "pixels": lambda: trained(
        vec_env.VecFrameStack(ours(observation="pixels"), 2), kind="CnnPolicy"
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_scored_as_it_plays_in_its_own_env(name):
    model = MODELS[name]()
    assert our_play(model) == own_play(model)


def test_a_model_goes_to_workers_with_its_wrappers():
    model = MODELS["VecFrameStack"]()
    copied = cloudpickle.loads(cloudpickle.dumps(botyard.load_policy(model, ID)))
    assert our_play(copied) == own_play(model)


@pytest.mark.parametrize("name", ["plain uint8", "masks", "recurrent", "forms and repeats"])
def test_a_zip_is_scored_likewise(name, tmp_path):
    model = MODELS[name]()
    model.save(tmp_path / "model.zip")
    assert our_play(tmp_path / "model.zip") == own_play(model)


def test_a_stack_of_dict_observations_is_replayed():
    def as_dict(env):
        space = gym.spaces.Dict(seen=env.observation_space)
        return wrappers.TransformObservation(env, lambda obs: {"seen": obs}, space)

    model = trained(vec_env.VecFrameStack(singles(as_dict), 2), kind="MultiInputPolicy")
    assert our_play(model) == own_play(model)


def test_a_zips_statistics_are_found_given_or_asked_for(tmp_path):
    model = MODELS["VecNormalize"]()
    expected, statistics = own_play(model), tmp_path / "elsewhere.pkl"
    model.get_vec_normalize_env().save(statistics)
    for name in ("NanoBot-v0", "best_model", "ppo_64_steps"):
        model.save(tmp_path / f"{name}.zip")
    for unwrapped in (tmp_path / "best_model.zip", sb3.PPO.load(tmp_path / "best_model.zip")):
        with pytest.raises(BotyardError, match=r"trained on normalised .* set vecnormalize"):
            our_play(unwrapped)
        assert our_play(unwrapped, vecnormalize=statistics) == expected
    statistics = statistics.rename(tmp_path / "ppo_vecnormalize_64_steps.pkl")
    assert our_play(tmp_path / "ppo_64_steps.zip") == expected
    (tmp_path / "NanoBot-v0").mkdir()
    statistics.rename(tmp_path / "NanoBot-v0" / "vecnormalize.pkl")
    assert our_play(tmp_path / "NanoBot-v0.zip") == expected
    assert our_play(tmp_path / "best_model.zip") == expected
    with pytest.raises(BotyardError, match="normalises observations itself"):
        botyard.load_policy(tmp_path / "best_model.zip", ID).predict(model.get_env().reset())
    for bad, cause in ((tmp_path / "none.pkl", "cannot be loaded"), (3, "must be a VecNormalize")):
        with pytest.raises(BotyardError, match=cause):
            our_play(tmp_path / "best_model.zip", vecnormalize=bad)


def test_a_zip_that_normalised_only_rewards_needs_no_statistics(tmp_path):
    model = trained(vec_env.VecNormalize(ours(), norm_obs=False))
    model.save(tmp_path / "model.zip")
    assert our_play(tmp_path / "model.zip") == own_play(model)


def test_a_zips_frame_stack_is_given_or_asked_for(tmp_path):
    model = MODELS["VecFrameStack"]()
    model.save(path := tmp_path / "model.zip")
    with pytest.raises(BotyardError, match="frame_stack that it was trained with"):
        our_play(path)
    given = {"vecnormalize": model.get_vec_normalize_env(), "frame_stack": 2}
    assert our_play(path, **given) == own_play(model)


def test_workers_are_not_asked_for_their_wrappers():
    makers = (lambda: gym.make(ID, **SHORT), lambda: stacked(gym.make(ID, **SHORT)))
    bare, wrapped = (vec_env.SubprocVecEnv([make], "fork") for make in makers)
    try:
        model = trained(bare)
        assert our_play(model) == own_play(model)
        with pytest.raises(BotyardError, match="FlattenObservation is in another process"):
            our_play(trained(wrapped))
    finally:
        bare.close(), wrapped.close()


def test_wrappers_that_cannot_be_replayed_are_refused():
    class Odd(vec_env.VecEnvWrapper):
        def reset(self):
            return self.venv.reset()

        def step_wait(self):
            return self.venv.step_wait()

    skipping = singles(lambda env: wrappers.MaxAndSkipObservation(env, 2))
    for env, cause in ((Odd(ours()), "the wrapper Odd"), (skipping, "take steps of their own")):
        with pytest.raises(BotyardError, match=cause):
            our_play(sb3.PPO("MlpPolicy", env))


def test_sb3s_own_evaluation_takes_a_loaded_policy(tmp_path):
    from sb3_contrib.common.maskable.evaluation import evaluate_policy

    model = MODELS["masks"]()
    model.save(tmp_path / "model.zip")
    loaded, scripted = (botyard.load_policy(p, ID) for p in (tmp_path / "model.zip", "scripted"))
    assert evaluate_policy(loaded, ours(seed=0), 8) == evaluate_policy(model, ours(seed=0), 8)
    assert evaluate_policy(scripted, make_vec_env(ID, 4, seed=0), 16)[0] > 0.5
    with pytest.raises(BotyardError, match="trained with action masks"):
        loaded.predict(gym.make(ID).reset()[0])


def test_a_model_in_another_seat_gets_its_masks():
    arena = "WumpusArena-v0"
    model = greedy(trained(make_vec_env(arena, others="idle"), contrib.MaskablePPO))
    batch = botyard.make_batch(arena, 4, others=model, opponents="idle")
    batch.reset(seed=0)
    before = batch.state().copy()
    batch.step(np.full((4, 1), 4))
    assert (batch.state() != before).any(axis=1).sum() >= 2


def test_sampling_is_seeded_and_differs_from_the_likeliest_actions():
    model = sb3.PPO("MlpPolicy", ours(), seed=0)
    first, again = (our_play(model, deterministic=False) for _ in range(2))
    assert first == again != our_play(model)


def test_samples_do_not_depend_on_the_episodes_played_beside():
    model = sb3.PPO("MlpPolicy", ours(), seed=0)
    alone, together = (
        botyard.evaluate(ID, model, 6, deterministic=False, num_envs=rows, **SHORT)
        for rows in (1, 6)
    )
    assert alone == together


def test_a_zips_repeats_are_never_dropped(tmp_path):
    model = MODELS["forms and repeats"]()
    model.save(path := tmp_path / "model.zip")
    with pytest.raises(BotyardError, match="trained with action_repeat=2, so make the env"):
        botyard.load_policy(path, gym.make(ID, observation="percepts"))
    model.action_space = gym.spaces.Discrete(6)  # as in a model from elsewhere
    model.save(path)
    with pytest.raises(BotyardError, match="set action_repeat, to 1 if"):
        our_play(path, observation="percepts")
    assert our_play(path, observation="percepts", action_repeat=2) == own_play(model)


@pytest.mark.parametrize("is_later", [False, True])
def test_the_suite_refuses_a_model_that_knows_its_levels(is_later, tmp_path):
    levels = {"start_level": 1_000_000, "num_levels": 100}
    env = make_vec_env("NanoBot-v0", **({} if is_later else levels))
    model = sb3.PPO("MlpPolicy", env)
    if is_later:
        env.batch.set_options(**levels)
    model.save(tmp_path / "model.zip")
    for policy in (model, tmp_path / "model.zip"):
        with pytest.raises(BotyardError, match="trained on levels 1,000,000 to 1,000,099"):
            botyard.training.suite(policy, 4, tasks=["NanoBot-v0"])


def test_the_suite_refuses_a_model_with_a_richer_observation(tmp_path):
    model = sb3.PPO("MlpPolicy", make_vec_env("WumpusDeduce-v0", observation="memory"))
    model.save(tmp_path / "model.zip")
    for policy in (model, tmp_path / "model.zip"):
        with pytest.raises(BotyardError, match="needs observation='memory'"):
            botyard.training.suite(policy, 4, tasks=["WumpusDeduce-v0"])


def test_a_bare_network_is_refused_since_its_wrappers_are_unknown():
    with pytest.raises(BotyardError, match=r"bare network.*give the model itself"):
        our_play(MODELS["VecNormalize"]().policy)


def test_a_model_with_repeats_gets_longer_in_a_report_but_not_in_the_suite():
    model = sb3.PPO("MlpPolicy", make_vec_env("NanoBot-v0", action_repeat=4), seed=0)
    model.policy.action_net.bias.data[1] = 1000  # it turns on the spot until its time is up
    own = botyard.evaluate("NanoBot-v0", model, 4)
    assert own["changes"] == {"action_repeat": 4, "world_steps": 400}
    assert own["values"]["length"] == [400] * 4
    ranked = botyard.training.suite(model, 4, tasks=["NanoBot-v0"])["tasks"]["NanoBot-v0"]["report"]
    assert ranked["changes"] == {"action_repeat": 4, "max_episode_steps": 25}
    assert ranked["values"]["length"] == [100] * 4


def test_a_model_in_another_seat_holds_its_actions_as_it_did_in_training():
    arena, asked = "WumpusArena-v0", []
    model = sb3.PPO("MlpPolicy", make_vec_env(arena, others="idle", action_repeat=3), seed=0)
    model.policy.action_net.bias.data[1] = 1000
    model.policy.action_net.register_forward_hook(lambda *_: asked.append(1))
    batch = botyard.make_batch(arena, others=model, opponents="idle")
    batch.reset(seed=0)
    for _ in range(7):
        batch.step(np.ones((1, 1), int))
    assert len(asked) == 3


def test_vec_normalize_stores_the_values_that_the_model_acts_on():
    model = MODELS["VecNormalize"]()
    stored = model.rollout_buffer.observations
    assert stored.min() < 0
    assert (stored % 1 != 0).any()


def test_a_saved_sb3_model_plays_as_it_did_and_only_where_it_fits(tmp_path):
    model = sb3.PPO("MlpPolicy", botyard.training.make_vec_env("NanoBot-v0"), seed=0)
    model.save(tmp_path / "model.zip")
    live, saved = (botyard.evaluate("NanoBot-v0", p, 20) for p in (model, tmp_path / "model.zip"))
    assert live["metrics"] == saved["metrics"]
    with pytest.raises(BotyardError, match="does not fit"):
        botyard.load_policy(tmp_path / "model.zip", "Tug-v0")


def test_a_recurrent_model_plays_other_seats_while_rows_restart_apart(tmp_path):
    env = botyard.training.make_vec_env("WumpusArena-v0")
    contrib.RecurrentPPO("MlpLstmPolicy", env, seed=0).save(tmp_path / "lstm.zip")
    batch = botyard.make_batch("WumpusArena-v0", 3, others=tmp_path / "lstm.zip")
    actions = np.ones((3, batch.num_seats), int)
    batch.reset(seed=0), batch.step(actions)
    batch.reset(mask=np.array([True, False, False])), batch.step(actions)
    assert batch.metrics["length"][:, 0].tolist() == [1, 2, 2]
