import numpy as np
import pytest
from caves import Position

from botyard.envs.wumpus.state import Action, Heading, Percept
from botyard.stages import Cave, Hunter

MOVE, LEFT, RIGHT, SHOOT, PICK_UP, LEAVE = Action


def test_actions_headings_and_perceptions_have_the_originals_numbers():
    def names(kind):
        return " ".join(kind(number).name.lower() for number in range(max(kind) + 1))

    assert names(Action) == "move turn_left turn_right shoot pick_up_gold leave"
    assert names(Heading) == "up left down right"
    assert names(Percept) == (
        "bump scream silence gold_found exited not_allowed drafty stinky shiny dead "
        "other_agent killed_agent your_turn glitter"
    )


def test_the_simulators_worked_example_plays_out_as_printed():
    stage = Cave(
        10,
        10,
        gold=(2, 7),
        traps=((0, 3), (4, 4), (9, 6)),
        wumpuses=((1, 1), (3, 8), (5, 5), (7, 7)),
        hunters=(Hunter((8, 1)),),
    )
    game = Position(stage, observation="percepts")
    spawn = game.seen()
    assert (spawn["last_row"] + 1, spawn["given_arrow"]) == (10, True)
    assert (game.pose(), np.flatnonzero(spawn["percepts"]).tolist()) == ((8, 1, 0), [12])
    assert game.step(0) == set()
    assert (game.pose(), np.flatnonzero(game.seen()["percepts"]).tolist()) == ((7, 1, 0), [12])


def test_the_edge_gives_a_bump_also_where_the_cave_is_not_square():
    game = Position("""
        > . .
        . . G
    """)
    assert game.step(MOVE, MOVE) == set()
    assert game.step(MOVE) == {Percept.BUMP}
    assert game.step(RIGHT, MOVE, MOVE) == {Percept.BUMP, Percept.SHINY}
    assert game.pose() == (1, 2, Heading.DOWN)


def test_turning_left_adds_one_to_the_heading_and_right_subtracts_one():
    game = Position("^ .\n. G")
    assert [(game.step(turn), game.pose()[2])[1] for turn in (RIGHT, LEFT, LEFT)] == [3, 0, 1]


def test_scents_come_from_the_four_neighbours_only():
    game = Position("""
        . . P . .
        > . . . G
        . . . W .
    """)
    expected = [set(), {Percept.DRAFTY}, {Percept.STINKY}, {Percept.SHINY}]
    assert [game.step(MOVE) for _ in range(4)] == expected


@pytest.mark.parametrize("hazard", "PW")
def test_a_trap_or_a_wumpus_kills(hazard):
    game = Position(f"> {hazard}\n. G")
    assert game.step(MOVE) == {Percept.DEAD}
    assert (game.pose()[:2], game.metric("score"), game.metric("death")) == ((0, 1), -1001, 1)


def test_an_arrow_passes_through_every_wumpus_in_line():
    game = Position("""
        > W . W
        . . W G
    """)
    assert game.step(SHOOT) == {Percept.SCREAM}
    assert game.wumpuses_alive == 1
    assert game.step(SHOOT) == {Percept.NOT_ALLOWED}
    assert game.metric("score") == -12
    assert game.step(MOVE) == set()


def test_an_arrow_harms_no_hunter_and_a_hunter_blocks_the_way():
    game = Position("""
        > ^ .
        . . G
    """)
    assert game.step(SHOOT) == {Percept.SILENCE}
    assert game.step(LEFT, MOVE) == {Percept.OTHER_AGENT}
    assert game.pose() == (0, 0, Heading.RIGHT)


def test_without_the_arrow_option_a_shot_is_not_allowed():
    assert Position("> W\n. G", arrow=False).step(SHOOT) == {Percept.NOT_ALLOWED, Percept.STINKY}


def test_leaving_takes_gold_and_the_own_start_field():
    game = Position("> G\n. .")
    assert game.step(LEAVE) == game.step(PICK_UP) == {Percept.NOT_ALLOWED}
    assert game.step(MOVE, PICK_UP) == {Percept.GOLD_FOUND, Percept.SHINY}
    assert Percept.NOT_ALLOWED in game.step(LEAVE)
    assert game.step(LEFT, LEFT, MOVE, LEAVE) == {Percept.EXITED}
    assert (game.metric("success"), game.metric("score")) == (1, 1000 - 9)


def test_the_textbook_cave_has_rules_of_its_own():
    game = Position("> G W\n. . .", "WumpusTextbook-v0")
    assert game.step(MOVE, SHOOT) == {Percept.SCREAM, Percept.STINKY, Percept.SHINY}
    assert game.step(PICK_UP) == {Percept.GOLD_FOUND, Percept.STINKY}
    empty_handed = Position("> G\n. .", "WumpusTextbook-v0")
    assert empty_handed.step(LEAVE) == {Percept.EXITED}
    assert (empty_handed.metric("success"), empty_handed.metric("score")) == (0, -1)


def test_on_nanobots_board_gold_glitters_on_the_neighbouring_fields():
    game = Position("> . G\n. . .", "NanoBot-v0")
    assert [game.percepts(), game.step(MOVE), game.step(MOVE)] == [
        set(),
        {Percept.GLITTER},
        {Percept.SHINY},
    ]


def test_a_wumpus_steps_over_traps_and_its_stench_moves_with_it():
    game = Position("^ . P W\n. . . G", "WumpusArena-v0")
    assert game.step(LEFT, Heading.UP) == {Percept.BUMP}
    assert game.step(LEFT, 4) == game.step(LEFT, 5) == {Percept.NOT_ALLOWED}
    assert game.step(LEFT, Heading.LEFT) == game.percepts() == set()
    game.step(LEFT, Heading.LEFT)
    assert game.percepts() == {Percept.STINKY}
    assert game.step(LEFT, Heading.LEFT) == {Percept.KILLED_AGENT}
    assert (game.percepts(), game.metric("return", seat=1)) == ({Percept.DEAD}, 1)


def test_a_wumpus_blocks_another():
    game = Position("^ . W W\n. . . G", "WumpusArena-v0", wumpus_players=2)
    towards = Heading.RIGHT if game.pose("wumpus_0")[1] == 2 else Heading.LEFT
    assert game.step(LEFT, towards) == {Percept.OTHER_AGENT}
    assert game.wumpuses_alive == 2


def test_several_can_die_in_one_turn_and_each_gets_its_last_reward_once():
    env = Position("> . W W\n. . . G", "WumpusArena-v0", wumpus_players=2).env
    env.step(SHOOT)
    farewells = {}
    while env.terminations[env.agent_selection]:
        assert env.agent_selection not in farewells
        farewells[env.agent_selection] = env.last()[1]
        env.step(None)
    assert farewells == {"wumpus_0": -1, "wumpus_1": -1}
    assert (env.agents, env.last()[1]) == (["hunter_0"], -0.011)


def test_no_turn_is_skipped_after_a_death():
    game = Position("> P G\n^ . .\n^ . .")
    order = []
    for action in (MOVE, None, LEFT, LEFT, LEFT):
        order.append(game.env.agent_selection[-1])
        game.env.step(action)
    assert order == list("00121")


def test_the_mask_hides_exactly_the_actions_that_are_not_allowed():
    game = Position("> G . W\n. . . .", "WumpusArena-v0")
    for action in (MOVE, 4, PICK_UP, 5, LEFT, 4, LEFT, 4, SHOOT, 4, MOVE, 4, LEFT):
        mask, state = game.env.last()[-1]["action_mask"], game.env.get_state()
        for trial in range(6):
            assert (Percept.NOT_ALLOWED not in game.step(trial)) == mask[trial]
            game.env.set_state(state)
        game.step(action)


def test_the_shaped_reward_pays_once_for_a_new_field_and_once_for_the_gold():
    game, rewards = Position("> G\n. .", reward="shaped"), []
    for action in (MOVE, PICK_UP, PICK_UP, LEFT, LEFT, MOVE):
        game.step(action)
        rewards.append(game.env.rewards["hunter_0"])
    assert rewards == pytest.approx([0.5 / 4 - 0.001, 0.499, -0.001, -0.001, -0.001, -0.001])
    assert game.metric("score") == -6


@pytest.mark.parametrize("observation", ["memory", "percepts"])
def test_caves_that_gave_the_same_perceptions_give_the_same_observation(observation):
    first = Position("> . . P\n. . . .\n. W . G", observation=observation)
    second = Position("> . . .\n. . P W\nG . . P", observation=observation)
    for action in (MOVE, MOVE, LEFT, SHOOT, LEFT, MOVE, PICK_UP):
        assert first.step(action) == second.step(action)
        assert np.array_equal(first.env.last()[0], second.env.last()[0])
        assert np.array_equal(*(game.env.action_masks()["hunter_0"] for game in (first, second)))


def test_a_game_saved_under_way_goes_on_from_there():
    hunter = Hunter((0, 1), Heading.LEFT, home=(0, 0), has_gold=True, has_shot=True)
    game = Position(Cave(2, 3, gold=(1, 2), hunters=(hunter,)))
    assert game.step(SHOOT) == game.step(LEAVE) == {Percept.NOT_ALLOWED}
    assert game.step(MOVE, LEAVE) == {Percept.EXITED}


def test_nanobots_arrow_reaches_only_the_next_field():
    far, near = Position("> . W\n. . G", "NanoBot-v0"), Position("> W W\n. . G", "NanoBot-v0")
    assert (far.step(SHOOT), far.wumpuses_alive) == ({Percept.SILENCE}, 1)
    assert (near.step(SHOOT), near.wumpuses_alive) == ({Percept.SCREAM}, 1)
