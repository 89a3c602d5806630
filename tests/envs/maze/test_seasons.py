"""What Erebus 26 and the draft of 27 change: files, the generator, the referee and the explorer."""

import dataclasses
import math
import re
import struct

import pytest
from mazes import DATA, Play, encode_map, needs_data, put, task

import botyard
from botyard import BotyardError
from botyard.envs.maze.generate.export import answer_matrix, generate_maze
from botyard.envs.maze.state import Event
from botyard.stages import parse_maze, read_stage
from botyard.stages.maze import Fake, Floor, Shape, dump_wbt, parse_wbt
from botyard.stages.maze.text import dump_maze

HALL = """
    +-H-+---+---+---+---+---+
    | @   ~   ~   k   *     |
    +---+---+---+---+---+---+
    fake: S x=0.24 z=-0.115 yaw=3.14
    obstacle: box x=0.25 z=-0.012 width=0.005
"""
OFFICIAL = ("world1", "world2", "world3", "world4", "Targets_copia", "R3", "Day2_3")


@needs_data
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", OFFICIAL)
def test_an_official_world_of_26_gives_its_matrix_with_nothing_dropped(name):
    maze = read_stage(path := DATA / "worlds26" / f"{name}.wbt")
    rows = path.with_suffix(".csv").read_text().split()
    assert answer_matrix(maze) == [row.split(",") for row in rows]
    signs = len(re.findall(r"\b(Victim|CognitiveTarget|Fake) \{", path.read_text()))
    malformed = name == "Targets_copia"
    assert (maze.season, len(maze.tokens + maze.fakes)) == (26, signs - malformed)
    assert len(maze.missing) == (name == "world4")  # its area 4 is in a proto
    whole = dataclasses.replace(maze, missing=())
    assert answer_matrix(parse_wbt(dump_wbt(whole))) == answer_matrix(maze)


@pytest.mark.parametrize("rules", [25, 26, 27])
def test_a_generated_maze_survives_both_formats(rules):
    for seed in range(3):
        maze = generate_maze(seed, rules=rules)
        assert parse_maze(dump_maze(maze)) == maze
        back = parse_wbt(dump_wbt(maze))
        assert (back.season, back.tiles, answer_matrix(back)) == (
            rules,
            maze.tiles,
            answer_matrix(maze),
        )
        assert signs(back) == signs(maze)
        floors = [tile.floor for tile in maze.tiles]
        assert (len(maze.fakes), floors.count(Floor.CONTACT)) == (
            3 * (rules > 25),
            4 * (rules > 26),
        )


def signs(maze):
    return {
        tuple(round(v % math.tau, 6) if isinstance(v, float) else v for v in vars(sign).values())
        for sign in maze.tokens + maze.fakes
    }


@pytest.mark.parametrize(("rules", "name"), [(26, "phi"), (27, "psi")])
def test_a_fake_of_h_has_its_seasons_name(rules, name):
    maze = parse_maze(f"rules: {rules}\n+---+\n| @ |\n+---+\nfake: H x=0 z=0")
    assert f'type "{name}"' in dump_wbt(maze)
    assert parse_wbt(dump_wbt(maze)).fakes == (Fake("H", 0, 0),)


@pytest.mark.parametrize("shape", ["prism", "pyramid"])
def test_a_mesh_obstacle_keeps_its_outline_and_colour_and_is_mapped(shape):
    outline = "-0.02,-0.02;0.02,-0.02;0.005,0.005;-0.02,0.02"
    line = f"obstacle: {shape} x=0.01 z=-0.06 outline={outline} colour=1,0.5,0 height=0.05"
    maze = parse_maze(f"rules: 26\n+---+---+\n| @   ~ |\n+---+---+\n{line}")
    back = parse_wbt(dump_wbt(maze))
    (obstacle,), (given,) = back.obstacles, maze.obstacles
    assert (obstacle.shape, back.free_walls) == (Shape[shape.upper()], ())
    assert set(obstacle.outlines[0]) == set(given.outlines[0])
    assert dataclasses.replace(obstacle, outlines=given.outlines) == given
    assert parse_maze(dump_maze(maze)) == maze
    assert "".join(answer_matrix(back)[1]) == "15050x0x1"


@pytest.mark.parametrize(("rules", "row"), [(25, "533040"), (26, "53304x"), (27, "533k4x")])
def test_the_matrix_marks_obstacles_and_contact_tiles(rules, row):
    assert "".join(answer_matrix(parse_maze(f"rules: {rules}{HALL}"))[1][1::4]) == row


def test_a_hole_that_is_also_a_checkpoint_is_both():
    maze = parse_maze("+---+---+\n| @   ! |\n+---+---+")
    assert parse_wbt(dump_wbt(maze)).tiles == maze.tiles
    play = Play(maze)
    play.go(0, 1)
    assert [line.event for line in play.log] == [Event.CHECKPOINT, Event.FELL]
    assert answer_matrix(maze)[1][5] == "4"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules: 24", "line 4: unknown season '24'"),
        ("token: F x=0 z=0 rings=KRYGB", "line 4: rings need the setting 'rules: 26'"),
        ("token: P x=0 z=0 rings=KRYGB", "the rings KRYGB mean F, not P"),
        ("fake: KRYGB x=0 z=0", "mean F, so they are no fake"),
        ("fake: KRY x=0 z=0", "rings must be 5 letters of KRYGB"),
        ("fake: H x=9 z=0", "line 4: the fake H at x=9, z=0 is outside"),
        ("tile: row=1 column=0 colour=0,0,0", "line 4: the drawing has no row 1"),
        ("tile: row=0 column=0 colour=0,0", "colour must be 3 values"),
        ("obstacle: prism x=0 z=0", "outline= is missing"),
    ],
)
def test_a_bad_line_is_refused(line, message):
    with pytest.raises(BotyardError, match=message):
        parse_maze(f"+---+\n| @ |\n+---+\n{line}")


def test_a_season_refuses_what_it_does_not_have():
    with pytest.raises(BotyardError, match="Erebus 26 has no contacts"):
        generate_maze(0, rules=26, contacts=1)
    with pytest.raises(BotyardError, match="Erebus 25 cannot hold a contact tile"):
        dump_wbt(parse_maze(HALL))


@pytest.mark.parametrize(
    ("rules", "rates"), [(25, [5] * 8), (26, [5, 6, 7, 8, 9, 10, 10, 10]), (27, [1] * 8)]
)
def test_each_entry_to_a_swamp_has_its_seasons_clock(rules, rates):
    play, found = Play(HALL, season=rules), {1: [], 2: []}
    for column in (1, 2) * 8:  # crossing from one to the next is an entry
        play.go(0, column)
        before = play.game_seconds
        play.advance()
        found[column].append(round((play.game_seconds - before) / 0.016))
    assert found == {1: rates, 2: rates}


@pytest.mark.parametrize(("rules", "reach"), [(26, 0.09), (27, 0.06)])
def test_a_report_must_be_within_the_seasons_reach(rules, reach):
    play = Play(HALL, season=rules)
    token = play.maze.tokens[0]
    for distance, found in ((reach + 0.001, 0), (reach - 0.001, 1)):
        put(play.state, token.x + 0.6 * distance, token.z + 0.8 * distance, "north")
        play.report("H", (token.x, token.z))
        assert play.metrics()["tokens_found"] == found


@pytest.mark.parametrize(("rules", "score"), [(25, 20), (26, 22), (27, 22)])
def test_a_perfect_map_has_its_seasons_multiplier(rules, score):
    play = Play(HALL, season=rules)
    play.go(0, 4)
    for packet in (encode_map(answer_matrix(play.maze)), b"M", b"E"):
        play.say(packet)
    assert play.score == score


def test_a_failed_report_says_why():
    play = Play(HALL, season=26)
    play.report("H", wait=0)
    play.report("F")
    play.report("H", (-0.2, -0.1))
    play.report("H")
    play.report("H")
    for column in (5, 2.5):
        play.go(0, column)
        play.report("S")
    reports = [line.report for line in play.log if line.report]
    assert [(report.nearest, report.reason) for report in reports] == [
        ("H", "not stopped long enough"),
        ("H", "a victim, not a hazard"),
        ("H", "the place given is too far"),
        ("H", "already found"),
        ("fake", "a fake"),
        ("", "no token is near"),
    ]
    play = Play("+---+---+\n| @ |H  |\n+---+---+")
    play.report("h")
    assert str(play.log[0]) == (
        "00:01 misidentification: H at x=-0.12, z=-0.06: facing away "
        "(nearest: H, 6.6 cm from the robot) -5"
    )
    play.go(0, 1.4)
    play.report("H")
    assert play.log[-1].report.reason == "too far"


def test_the_wheels_drain_the_battery_and_a_swamp_five_times_as_fast():
    play = Play(HALL, season=27)
    play.drive(0, 1, effort=6.28)
    play.advance(500)
    assert play.battery == pytest.approx(100 - 8 * 1.25 / 2)
    play.drive(0, 1, effort=12.56)
    play.go(0, 1)
    play.advance(124)
    play.drive(0, 1)
    play.say(b"G")
    assert struct.unpack("c f i i f", play.replies.pop()) == (b"G", 0, 470, 590, 95 - 2 * 6.25)
    play = Play(HALL, season=26)
    play.say(b"G")
    assert len(play.replies.pop()) == 16


def test_five_unbroken_seconds_on_a_contact_tile_replace_the_battery():
    play = Play(HALL, season=27)
    play.go(0, 3)
    for ticks, is_full in ((313, False), (313, False), (314, True)):
        play.drive(0, 1, effort=5)
        play.advance()
        play.drive(0, 0)
        play.advance(ticks)
        assert (play.battery == 100) == is_full


def test_an_empty_battery_or_the_real_clock_ends_the_game_like_a_time_out():
    play = Play(HALL, season=27)
    play.drive(0, 1, effort=12.56)
    assert play.advance(9000) == pytest.approx(5000, abs=1)
    assert [line.event for line in play.log] == [Event.BATTERY_EMPTY, Event.MAP_BONUS]
    play = Play(HALL)
    play.time_up()
    assert play.is_over
    assert [line.event for line in play.log] == [Event.TIME_UP, Event.MAP_BONUS]


def test_a_game_of_480_s_ends_in_tick_30_001():
    assert Play(HALL).advance(40_000) == 30_001


def test_a_task_of_27_observes_its_battery_and_is_its_own_stage():
    env, seen = task("Maze-v0", seed=4, rules=27, size=4)
    assert seen["battery"] == 1
    assert env.layout.unpack(env.step([8, 0, 0])[0])["battery"] == pytest.approx(1 - 0.128 * 0.0125)
    assert botyard.level_stage("Maze-v0", 4, rules=27, size=4) == generate_maze(4, rules=27, size=4)


@pytest.mark.parametrize("env_id", ["Maze-v0", "MazeTiles-v0"])
@pytest.mark.parametrize("rules", [26, 27])
def test_the_explorer_plays_every_season(env_id, rules):
    metrics = botyard.evaluate(env_id, "explorer", episodes=10, rules=rules)["metrics"]
    assert metrics["score_share"]["mean"] > 0.95
    assert metrics["exit_bonus"]["mean"] == 1
