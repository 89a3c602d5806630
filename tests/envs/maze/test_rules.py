"""The referee and the robot's body, as a controller meets them."""

import math
import random
import struct

import numpy as np
import pytest
from mazes import SECOND, Play, encode_map, put
from pytest import approx  # noqa: PT013

from botyard import BotyardError
from botyard.envs.maze.generate.export import answer_matrix
from botyard.envs.maze.rules import motion
from botyard.envs.maze.rules.referee import to_hundredths
from botyard.envs.maze.state import Event, Scenery

WARD = """
    +-H-+---+---+---+---+
    | @   *   ~   x    F|
    +---+---+---+---+---+
"""
START, CHECKPOINT, SWAMP, HOLE, END = ((0, column) for column in range(5))
FIELD = """
    +---+---+---+
    |           |
    +   +   +   +
    |     @     |
    +   +   +   +
    |           |
    +---+---+---+
"""


def events(play):
    return [line.event for line in play.log]


def with_ten_points():
    play = Play(WARD)
    play.go(*CHECKPOINT)
    play.go(*START)
    return play


@pytest.mark.parametrize(
    ("top", "middle", "bottom", "ahead"),
    [
        ("   ", "  @  ", "   ", (0, -1)),
        ("---", "  @  ", "   ", (1, 0)),
        ("---", "  @ |", "   ", (0, 1)),
        ("---", "  @ |", "---", (-1, 0)),
        ("---", "| @ |", "---", (0, -1)),
    ],
)
def test_the_robot_starts_facing_the_first_open_side(top, middle, bottom, ahead):
    play = Play(f"+{top}+\n{middle}\n+{bottom}+")
    assert (play.place, play.ahead) == (approx((-0.06, -0.06)), ahead)


def test_the_robot_drives_an_exact_arc():
    play = Play(FIELD)
    (x, z), turn = play.place, 2 * 50 * 0.016
    play.drive(0.1, 2.0)  # to the left, round a point 0.05 m to the west
    play.advance(50)
    assert play.place == approx(
        (x - 0.05 + 0.05 * math.cos(turn), z - 0.05 * math.sin(turn)), 1e-12
    )
    assert play.ahead == approx((-math.sin(turn), -math.cos(turn)), 1e-12)


def test_a_tasks_robot_slides_along_a_wall_and_rests_in_a_corner():
    play = Play(FIELD)
    x, z = play.maze.centre(0, 1)
    put(play.state, x, z, math.radians(30))
    game = play.game
    motion.drive(game.robot, 0.1, 0)
    for ticks, west in ((50, 0.08 * 0.5), (300, 0.138)):
        for _ in range(ticks):
            motion.move(game.robot, Scenery(game.rules, game.tiles, game.shapes, game.bins))
        assert play.place == approx((x - west, z - 0.018))


@pytest.mark.parametrize(("gap", "passes"), [(0.0745, True), (0.0735, False)])
def test_the_robot_passes_only_a_gap_wider_than_itself(gap, passes):
    x, z = Play(FIELD).maze.centre(0.5, 1)
    posts = (
        f"obstacle: cylinder x={x + side * (gap + 0.02) / 2} z={z} width=0.02" for side in (-1, 1)
    )
    play = Play("\n".join([FIELD, *posts]))
    play.drive(0.12, 0)
    play.advance(200)
    assert (play.place[1] < z) == passes


@pytest.mark.parametrize(("area", "points"), [(1, 10), (2, 12.5), (3, 15), (4, 20)])
def test_a_checkpoint_scores_once_by_its_area(area, points):
    play = Play(f"{WARD}areas: 1{area}111")
    for place in (CHECKPOINT, START, CHECKPOINT):
        play.go(*place)
    assert play.score == points


@pytest.mark.parametrize(
    ("place", "letter", "area", "points"),
    [
        (START, "H", 1, 5 + 10),
        (START, "h", 1, 5 + 10),
        (START, "S", 1, 5),  # a wrong type
        (START, "T", 1, 5),  # any other letter means a victim
        (START, "\0", 1, 5),
        (START, "U", 2, 6.25),
        (START, "H", 4, 30),
        (END, "F", 1, 10 + 20),
        (END, "f", 3, 45),
        (END, "O", 1, 10),
    ],
)
def test_a_report_earns_the_worth_and_a_bonus_for_the_type(place, letter, area, points):
    play = Play(f"{WARD}areas: {area}")
    play.go(*place)
    play.report(letter)
    assert (play.score, play.metrics()["tokens_found"]) == (points, 0.5)


@pytest.mark.parametrize(("place", "letter"), [(START, "F"), (END, "H"), (CHECKPOINT, "H")])
def test_a_report_with_no_token_of_its_class_near_costs_5(place, letter):
    play = with_ten_points()
    play.go(*place)
    play.report(letter)
    assert (play.score, play.metrics()["tokens_found"]) == (5, 0)


def test_a_second_report_of_a_token_costs_5():
    play = Play(WARD)
    play.report("S")
    play.go(*CHECKPOINT)
    play.go(*START)
    play.report("H")
    assert play.score == 5 + 10 - 5


@pytest.mark.parametrize(("ticks", "score"), [(63, 10), (64, 25)])
def test_a_report_at_0_99_s_is_ignored_without_penalty(ticks, score):
    play = with_ten_points()
    play.drive(0, 1)
    play.advance()
    play.drive(0, 0)
    play.report("H", wait=ticks - 1)
    assert play.score == score


@pytest.mark.parametrize(
    ("speed", "turn_rate", "score"), [(9e-4, 9e-4, 15), (11e-4, 0, 0), (0, 11e-4, 0)]
)
def test_stopped_means_every_speed_is_under_a_thousandth(speed, turn_rate, score):
    play = Play(WARD)
    play.drive(speed, turn_rate)
    play.report("H")
    assert play.score == score


def test_pushing_against_a_wall_counts_as_stopped():
    play = Play(WARD)
    play.go(*START, "north")
    play.drive(0.12, 0)
    play.report("H", wait=SECOND + 20)  # ten ticks to reach the wall, and fewer to settle
    assert play.score == 15


def test_a_token_behind_its_wall_cannot_be_reported():
    play = Play("+---+---+\n| @ |H  |\n+---+---+")
    play.report("H")  # from 0.065 m
    assert events(play) == [Event.MISIDENTIFIED]
    play.go(0, 1)
    play.report("H")
    assert play.score == 15


@pytest.mark.parametrize(
    ("robot", "reported", "score"),
    [(0.0899, 0, 15), (0.0901, 0, 0), (0.05, 0.08, 15), (0.05, 0.09, 0)],
)
def test_a_token_must_be_within_9_cm_of_the_robot_and_of_the_report(robot, reported, score):
    play = Play(f"{FIELD}token: H x=-0.06 z=-0.2349 yaw=3.1416")
    put(play.state, -0.06, -0.2349 + robot, "north")
    play.report("H", (-0.06, -0.23 + reported))  # 0.0049 further than it says
    assert play.score == score


@pytest.mark.parametrize(("x", "score"), [(-0.08, 5 + 10), (-0.04, 15)])
def test_the_token_nearest_the_reported_place_is_the_one(x, score):
    play = Play(
        f"{FIELD}token: H x=-0.09 z=-0.235 yaw=3.14\ntoken: S x=-0.03 z=-0.235 yaw=3.14 worth=15"
    )
    play.go(0, 1)
    play.report("H", (x, -0.2))
    assert (play.score, Event.RIGHT_TYPE in events(play)) == (score, x == -0.08)


def test_a_token_counts_by_its_own_tile_and_not_the_robots():
    play = Play(f"{FIELD}areas: 131 111 111\ntoken: H x=-0.11 z=-0.235 yaw=3.14")
    play.go(0, 0.4)
    play.report("H")
    assert play.score == 22.5


def test_the_score_never_falls_below_0():
    play = Play(WARD)
    play.say(b"L")
    play.report("F")
    assert play.score == 0
    play.go(*CHECKPOINT)
    assert play.score == 10


def test_each_change_is_rounded_as_python_rounds():
    changes = [score / 4 * 0.1 for score in range(4000)] + [-5.0, 2.675, 0.125, 0.375]
    assert [to_hundredths(change) for change in changes] == [round(c, 2) for c in changes]


def test_l_sends_the_robot_to_its_last_checkpoint_facing_north():
    play = Play("+---+---+---+---+\n| @   *   *     |\n+---+---+---+---+")
    play.go(0, 3, "east")
    play.say(b"L")
    assert play.place == approx(play.maze.centre(0, 0))
    for column in (1, 2, 1, 3):
        play.go(0, column, "east")
    play.say(b"L")
    assert (play.place, play.ahead) == (approx(play.maze.centre(0, 1)), (0, -1))
    assert (play.score, [*play.replies], play.metrics()["lack_of_progress"]) == (15, [b"L"] * 2, 2)


def test_20_s_stopped_is_a_lack_of_progress_which_restarts_the_count():
    play = Play(WARD)
    for ticks, count in ((1250, 0), (1, 1), (1250, 1), (1, 2)):
        play.advance(ticks)
        assert len(play.replies) == count
    play.report("H", wait=62)
    assert events(play) == [Event.STALLED, Event.STALLED, Event.REPORT_IGNORED]


@pytest.mark.parametrize(("offset", "falls"), [(0.0441, False), (0.0439, True)])
def test_the_robot_falls_when_its_centre_is_over_the_opening(offset, falls):
    play = with_ten_points()
    play.go(0, 3 - offset / 0.12)
    assert (play.score, [*play.replies]) == ((5, [b"L"]) if falls else (10, []))


@pytest.mark.parametrize("drawing", ["+---+\n| @  \n+---+", "+---+---+\n| @   ? |\n+---+---+"])
def test_the_robot_falls_off_the_edge_and_into_a_void(drawing):
    play = Play(drawing)
    play.drive(0.1, 0)
    play.advance(37)
    assert not play.log
    play.advance(1)
    assert events(play) == [Event.FELL]


def test_a_swamp_runs_the_game_clock_five_times_as_fast_and_nothing_else():
    play = Play(WARD)
    play.go(*SWAMP, "west")
    play.advance(500)
    assert play.game_seconds == approx(500 * 0.08)
    assert not play.replies  # stopped for 8 s, and not for 40
    x = play.place[0]
    play.drive(0.1, 0)
    play.advance(38)
    assert (play.place[0], events(play)[-1]) == (approx(x - 38 * 0.0016), Event.SWAMP_LEFT)
    before = play.game_seconds
    play.advance(10)
    assert play.game_seconds == approx(before + 0.16)


@pytest.mark.parametrize(("limit", "real_limit"), [(480, 600), (100, 160), (241, 301)])
def test_g_gives_the_score_and_both_clocks_in_whole_seconds(limit, real_limit):
    play = Play(f"{WARD}time: {limit}\nareas: 2")
    play.go(*CHECKPOINT)
    play.go(*SWAMP)
    play.advance(100)
    play.say(b"G")  # after 8.112 s of the game's clock, and 1.648 s
    assert [*play.replies] == [struct.pack("c f i i", b"G", 12.5, limit - 8, real_limit - 1)]


def test_the_referee_takes_one_packet_in_each_tick_in_order():
    play = Play(WARD)
    for packet in (b"G", b"nonsense", b"L", b"G"):
        play.send(packet)
    for kinds in (b"G", b"G", b"GL", b"GLG"):
        play.advance()
        assert bytes(reply[0] for reply in play.replies) == kinds


@pytest.mark.parametrize(
    ("letter", "place", "score"), [("H", START, 27.5), ("H", CHECKPOINT, 25), (None, START, 10)]
)
def test_e_ends_the_game_with_a_bonus_only_at_the_start_with_a_token(letter, place, score):
    play = with_ten_points()
    if letter:
        play.report(letter)
    play.go(*place)
    play.say(b"E")
    assert (play.is_over, play.score, play.metrics()["exit_bonus"]) == (True, score, score == 27.5)
    play.send(b"L")
    assert (play.advance(5), play.score) == (0, score)


def test_the_map_multiplies_the_score_after_the_exit_bonus():
    play = with_ten_points()
    play.report("H")
    play.go(*END)
    play.report("F")
    play.go(*START)
    for packet in (encode_map(answer_matrix(play.maze)), b"M", b"E"):
        play.say(packet)
    assert (play.score, play.metrics()["score_share"]) == (approx(55 * 1.1 * 2), approx(1))
    assert [str(line) for line in play.log[-4:]] == [
        "00:02 map correctness 100.00%",
        "00:02 exit bonus +5.5",
        "00:02 exited",
        "00:02 map bonus +60.5",
    ]


@pytest.mark.parametrize(("last", "score"), [(b"M", 20), (b"G", 10)])
def test_when_time_runs_out_a_map_counts_only_if_it_was_scored(last, score):
    play = Play(f"{WARD}time: 2")
    play.go(*CHECKPOINT)
    play.say(encode_map(answer_matrix(play.maze)))
    assert play.advance(123) == 123
    play.send(last)
    assert (play.advance(100), play.is_over, play.score) == (1, True, score)


def test_m_is_used_up_only_by_a_map_that_can_be_scored_and_then_for_good():
    play = Play("+---+\n| @ |\n+---+")
    answer = answer_matrix(play.maze)
    flawed = [["0", *answer[0][1:]], *answer[1:]]
    play.say(b"M")
    for cells in ([[1, 1], [1, 1]], flawed, answer):
        play.say(encode_map(cells))
        play.say(b"M")
    assert events(play) == [
        *(Event.MAP_MISSING, Event.MAP_WITHOUT_START, Event.MAP_SCORED, Event.MAP_REPEATED)
    ]
    assert play.metrics()["map_correctness"] == 19 / 20


def header(rows, columns):
    return struct.pack("2i", rows, columns)


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (b"", "0 bytes"),
        (b"X", "must be M, L, G or E"),
        (b"e", "must be M, L, G or E"),
        (b"\xff", "must be M, L, G or E"),
        (b"LL", "2 bytes"),
        (header(0, 0) + b"\xc8", "type must be a letter"),
        (header(2, 2) + b"5,5,5", "cannot have 3 cells"),
        (header(-1, -3) + b"5,5,5", "-1 rows"),
        (header(2**31 - 1, 2**31 - 1) + b"5,5", "cannot have 2 cells"),
        (header(1, 2) + b"5,\xff", "byte 10"),
    ],
)
def test_a_malformed_packet_is_logged_and_changes_nothing(packet, cause):
    plain, troubled = plays = with_ten_points(), with_ten_points()
    for play in plays:
        play.say(encode_map(answer_matrix(play.maze)))
        play.advance(SECOND)
    plain.advance()
    troubled.say(packet)
    assert cause in troubled.log[-1].text
    for play in plays:
        play.say(b"M")
    assert all(a.tobytes() == b.tobytes() for a, b in zip(plain.state, troubled.state))
    assert (troubled.metrics()["map_correctness"], len(troubled.replies)) == (1, 0)


def test_any_mutated_packet_is_taken_or_logged():
    rng, maze, outcomes = random.Random(0), Play(WARD).maze, set()
    samples = [encode_map(answer_matrix(maze)), struct.pack("iic", -30, -6, b"H"), b"G"]
    for _ in range(150):
        play = Play(maze)
        play.advance(SECOND)
        for _ in range(8):
            packet = bytearray(rng.choice(samples))
            at = rng.randrange(len(packet))
            packet[at : at + rng.choice([0, 1, 1, 1, 3])] = rng.randbytes(
                rng.choice([0, 1, 1, 1, 5])
            )
            play.say(packet)
        play.say(b"M")
        assert 0 <= play.metrics()["map_correctness"] <= 1
        outcomes.update(events(play))
    assert {None, Event.MAP_SCORED, Event.MISIDENTIFIED, Event.IDENTIFIED} <= outcomes


def test_a_match_refuses_what_the_kernels_could_not_take():
    play = Play(WARD)
    play.drive(-0.18, 100)
    for speeds in ((0.181, 0), (np.nan, 0), (0, np.inf)):
        with pytest.raises(BotyardError, match="speed must be within"):
            play.drive(*speeds)
    with pytest.raises(BotyardError, match="must be bytes"):
        play.send("M")
    with pytest.raises(BotyardError, match="ticks must be a whole number"):
        play.advance(-1)
