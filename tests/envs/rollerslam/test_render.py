import numpy as np
import pytest

from botyard.envs.rollerslam.render import artwork
from botyard.envs.rollerslam.state import Action

HEADER = np.s_[:44, 230:570]


def picture(game):
    return game.batch.world.renderer().draw(game.game, 0).pixels.copy()


def colour_at(pixels, point, scale=1):
    """The rink's 188 m take 776 pixels, and y points up."""
    px_per_m = 776 / 188 / scale
    return tuple(pixels[round(336 - point.imag * px_per_m), round(400 + point.real * px_per_m)])


@pytest.mark.parametrize("scale", [1, 0.5])
def test_zones_goals_players_and_the_ball_are_where_the_rules_put_them(position, scale):
    game = position([10 + 15j], [-10 + 15j], ball=5 - 10j, scale=scale)
    pixels = picture(game)
    expected = {
        10 + 15j - 1.3 * scale: artwork.TEAM_COLOURS[game.side],
        -10 + 15j - 1.3 * scale: artwork.TEAM_COLOURS[1 - game.side],
        5 - 10j: artwork.BALL,
        57j * scale: artwork.TRACK,
        64.35 * scale: artwork.BASKET,
        64.35 * scale + 3j: artwork.WHITE,
    }
    for point, colour in expected.items():
        assert colour_at(pixels, game.turn * point, scale) == pytest.approx(colour, abs=6)


def test_a_goal_area_ends_at_the_track(position):
    pixels = picture(position([10 + 15j], [-10 + 15j], scale=0.4))
    assert colour_at(pixels, 32.2, 0.4) == artwork.TRACK  # 6.5 m behind the goal


def test_a_carrier_keeps_its_colour_and_players_carry_their_numbers(position):
    game = position([10 + 15j, 30 + 15j], [-10 + 15j])
    pixels = picture(game)

    def player_at(point):
        point *= game.turn * 776 / 188
        x, y = round(400 + point.real), round(336 - point.imag)
        return pixels[y - 6 : y + 6, x - 6 : x + 6].astype(int)

    carrier, mate = player_at(10 + 15j), player_at(30 + 15j)
    assert game.game.ball.carrier >= 0
    assert (abs(carrier - artwork.TEAM_COLOURS[game.side]).max(axis=-1) < 30).mean() > 0.25
    assert (mate.max(axis=-1) < 80).sum() > 5


def test_a_player_does_not_hide_one_that_stands_in_its_place(position):
    pixels = picture(position([-30j, 30 + 15j], [30 + 15j]))[:640].astype(int)
    x, y = 400 + 124 * np.array([-1, 1]), 336 + 62 * np.array([1, -1])
    shown = [
        sum(
            (abs(pixels[v - 24 : v + 24, u - 24 : u + 24] - colour).max(axis=-1) < 10).sum()
            for u, v in zip(x, y)
        )
        for colour in artwork.TEAM_COLOURS
    ]
    assert min(shown) > 0.6 * max(shown) > 60


def test_the_header_follows_the_clock_and_the_score(position):
    still, scoring = position([50]), position([50])
    first = picture(still)
    still.wait(9)
    assert (picture(still)[HEADER] == first[HEADER]).all()
    still.step()
    assert (picture(still)[HEADER] != first[HEADER]).any()
    scoring.shoot(Action.KICK, 64, cycles=8)
    changed = np.nonzero((picture(scoring)[HEADER] != first[HEADER]).any(axis=(0, 2)))[0] + 230
    assert set(changed > 400) == {bool(scoring.side)}


def test_a_lap_is_traced_along_the_stretch_that_it_has_covered(position):
    game = position([86])
    angles = np.radians(np.arange(0, 91, 3))
    game.carry_along(86 * np.cos(angles) + 57j * np.sin(angles))
    pixels = picture(game)

    def is_traced(degrees):
        spots = np.radians(np.linspace(degrees, degrees + 8, 20))
        colours = [colour_at(pixels, game.turn * (78 * np.cos(a) + 45j * np.sin(a))) for a in spots]
        return (abs(np.array(colours, int) - artwork.TEAM_COLOURS[game.side]).max(1) < 8).any()

    assert [is_traced(degrees) for degrees in (-14, 2, 80, 96)] == [False, True, True, False]
