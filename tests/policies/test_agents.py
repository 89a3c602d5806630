import functools
import random
import threading

import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard import BotyardError, PolicyError
from botyard.envs.wumpus.state import Action, Heading

ID, TEXTBOOK = "botyard/NanoBot-v0", "WumpusTextbook-v0"


class Counter:
    """Turns three times and leaves, which scores -4 only if nobody else has used it."""

    def __init__(self):
        self.turns = []

    def choose(self, obs):
        self.turns.append(1)
        return Action.LEAVE if len(self.turns) > 3 else Action.TURN_LEFT


class Acts(Counter):
    act = Counter.choose


class Calls(Counter):
    __call__ = Counter.choose


class Predicts(Counter):
    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        return [self.choose(one) for one in obs], state


class InClassBody(Acts):
    turns = []  # noqa: RUF012

    def __init__(self):
        self.lock = threading.Lock()


AGENTS = [Acts, Acts(), Calls, Calls(), Predicts, Predicts(), InClassBody, InClassBody()]


@pytest.mark.parametrize(
    "agent", [*AGENTS, Counter().choose, functools.partial(Counter.choose, Counter())]
)
def test_each_episode_gets_a_fresh_agent(agent):
    assert botyard.evaluate(TEXTBOOK, agent, 7, num_envs=3)["metrics"]["score"]["mean"] == -4


def test_an_agent_in_another_seat_is_fresh_and_is_not_asked_once_it_is_out():
    asked = []

    class Doomed:
        def act(self, percepts):
            asked.append(percepts.dead)
            return random.choice([Action.MOVE, Action.MOVE, Action.TURN_LEFT])

    batch = botyard.make_batch("WumpusArena-v0", 4, others=Doomed, opponents="idle", traps=30)
    batch.reset(seed=0)
    for _ in range(40):
        batch.step(np.full((4, 1), Action.TURN_LEFT))
    assert 4 <= len(asked) < 4 * 40
    assert not any(asked)


def test_a_row_that_is_copied_into_others_gives_each_its_own_agent():
    batch = botyard.make_batch("WumpusArena-v0", 3, others=Acts, opponents="idle")
    batch.reset(seed=0)
    batch.step(np.ones((3, 1), int))
    batch.set_state(batch.get_state(0), rows=[0, 1, 2])
    for _ in range(2):
        batch.step(np.ones((3, 1), int))
    assert len({state.tobytes() for state in batch.state()}) == 1


def test_percepts_are_plain_named_values():
    seen = []

    class Looker:
        def act(self, percepts):
            seen.append(percepts)
            return Action.MOVE

    botyard.evaluate(TEXTBOOK, Looker, 1, stage="textbook")
    start, second = seen[:2]
    assert (start.stinky, start.drafty, second.drafty) == (False, False, True)
    assert start.has_arrow is True
    assert start.heading is Heading.RIGHT
    assert (type(second.col), second.col, type(second.way_home)) == (int, 1, list)
    with pytest.raises(AttributeError, match=r"no 'odour'; they have bump, .*stinky"):
        _ = start.odour


def test_another_worlds_percepts_are_its_layouts_fields():
    names = set()

    class Looker:
        def act(self, percepts):
            names.update(vars(percepts))
            return [1, 1]

    botyard.evaluate("example/Tug-v0", Looker, 1)
    assert names == set(botyard.make_batch("example/Tug-v0").layout)


def test_a_seed_replays_an_agents_random_choices():
    class Gambler:
        def __init__(self):
            self.rng = np.random.default_rng(0)

        def act(self, percepts):
            return random.choice([1, 2]) if self.rng.random() < 0.9 else Action.LEAVE

    def length(episodes, seed):
        report = botyard.evaluate(TEXTBOOK, Gambler(), episodes, seed)
        return report["metrics"]["length"]["mean"]

    before = random.getstate()
    alone = [length(1, seed) for seed in range(5)]
    assert len(set(alone)) > 2
    assert length(5, 0) == pytest.approx(np.mean(alone))
    assert random.getstate() == before


def test_an_exception_names_its_line_seed_and_step():
    layout = botyard.make_batch(ID).layout
    env = gym.make(f"botyard/{TEXTBOOK}")
    drafty = [env.reset(seed=seed)[0][layout["percepts"]][6] for seed in range(40, 60)]

    class Fragile(Counter):
        def act(self, percepts):
            self.turns.append(1)
            return 1 // (len(self.turns) < 3 or not percepts.drafty)

    seed = 40 + drafty.index(1)
    where = rf"\(.*test_agents.py, line \d+\), at step 2 of the episode with seed {seed}$"
    with pytest.raises(PolicyError, match=f"Fragile raised ZeroDivisionError.*{where}") as caught:
        botyard.evaluate(TEXTBOOK, Fragile, 20, 40)
    assert (caught.value.seed, caught.value.step) == (seed, 2)


def test_predict_refuses_a_loop_that_drops_the_memory():
    env = gym.make(ID)
    for name in ("scripted", Acts):
        policy, obs = botyard.load_policy(name, env), env.reset(seed=0)[0]
        with pytest.raises(BotyardError, match="thrown away at every step"):  # noqa: PT012
            for _ in range(10):
                action, _ = policy.predict(obs)
                obs = env.step(action)[0]


def test_first_steps_need_no_memory():
    env = gym.make(ID)
    firsts = [env.reset(seed=seed)[0] for seed in range(12)]
    policy, forgetful = (botyard.load_policy(name, env) for name in ("scripted", "pretrained"))
    side_by_side = [policy.predict(obs, None) for obs in firsts]
    announced = [policy.predict(obs, episode_start=True)[0] for obs in firsts]
    assert len(side_by_side) == len(announced) == len([forgetful.predict(o)[0] for o in firsts])


def test_a_function_gets_pictures_in_their_own_shape():
    shapes = set()

    def look(obs):
        shapes.add(obs.shape)
        return Action.TURN_LEFT

    botyard.evaluate(ID, look, 2, observation="pixels", max_episode_steps=2)
    assert shapes == {gym.make(ID, observation="pixels").observation_space.shape}
