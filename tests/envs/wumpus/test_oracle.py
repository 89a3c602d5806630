import numpy as np
import pytest
from cave_oracle import DEAD, EXITED, SCREAM, SHINY, Agent, Oracle
from caves import places

import botyard
from botyard.envs.wumpus.state import Thing

GAMES, ROUNDS = 500, 40
CROWD = {"size": 4, "traps": 1, "wumpuses": 3, "hunters": 3, "wumpus_players": 2}


def oracle_of(batch, row):
    game, agents = batch.game(row), []
    for player in game.players:
        place = int(player.row), int(player.col)
        flags = bool(player.is_wumpus), bool(player.has_arrow)
        agents.append(Agent(place, int(player.heading), *flags, home=place))
    things = (places(game, thing) for thing in (Thing.TRAP, Thing.WUMPUS, Thing.GOLD))
    return Oracle(batch.world.config.rules, game.cave.height, game.cave.width, *things, agents)


def compare(oracle, batch, seen, row, is_thorough):
    for seat, agent in enumerate(oracle.agents):
        at = row, seat
        assert batch.metrics["score"][at] == agent.score
        assert batch.alive[at] == (agent.playing and bool(oracle.hunters()))
        assert batch.metrics["death"][at] == (DEAD in agent.result)
        assert batch.metrics["success"][at] == (EXITED in agent.result and agent.gold)
        if agent.is_wumpus and not oracle.hunters():
            continue
        assert set(seen["percepts"][at].nonzero()[0].tolist()) == oracle.percepts(agent)
        assert (seen["row"][at], seen["col"][at]) == agent.place
        assert seen["heading"][at][agent.heading] == 1
        if is_thorough and agent.playing:
            assert (seen["has_arrow"][at], seen["has_gold"][at]) == (agent.arrow, agent.gold)
            assert seen["at_home"][at] == (agent.place == agent.home)
            assert seen["at_gold"][at] == (SHINY in oracle.scents(agent) and not agent.gold)
            assert seen["way_home"][at].tolist() == oracle.way_home(agent)
            assert np.array_equal(seen["window"][at], oracle.window(agent))


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("Wumpus-v0", {}),
        ("Wumpus-v0", {"randomize": True}),
        ("NanoBot-v0", {}),
        ("WumpusTextbook-v0", {}),
        ("WumpusArena-v0", CROWD),
        ("WumpusArena-v0", CROWD | {"rules": "textbook"}),
    ],
)
def test_the_kernels_agree_with_a_brute_force_oracle(env_id, options):
    """Some games are played at random, and some mostly by script, to reach the gold as well."""
    batch = botyard.make_batch(env_id, GAMES, autoreset="disabled", **options)
    policy, rng = botyard.load_policy("scripted", batch), np.random.default_rng(0)
    seen = batch.layout.unpack(batch.reset(seed=0))
    memory = policy.initial_state(range(GAMES * batch.num_seats))
    oracles = {row: oracle_of(batch, row) for row in range(GAMES)}
    randomness, results = np.linspace(0, 1, GAMES)[:, None], set()
    for step in range(ROUNDS):
        actions, memory = policy.predict(batch.obs, memory)
        noise = rng.choice(6, actions.shape, p=[0.4, 0.15, 0.15, 0.1, 0.1, 0.1])
        actions = np.where(rng.random(actions.shape) < randomness, noise, actions)
        rewards = batch.step(actions)[1]
        for row, oracle in list(oracles.items()):
            before = [agent.score for agent in oracle.agents]
            oracle.play_round(actions[row].tolist())
            earned = [(agent.score - old) / 1000 for agent, old in zip(oracle.agents, before)]
            assert rewards[row].tolist() == earned
            compare(oracle, batch, seen, row, is_thorough=(row + step) % 5 == 0)
            results.update(*(agent.result for agent in oracle.agents))
            if not oracle.hunters():
                del oracles[row]
    assert {SCREAM, EXITED, DEAD} <= results
