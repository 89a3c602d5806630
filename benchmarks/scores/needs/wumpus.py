"""Short cuts through the caves of the suite."""

from botyard import wumpus

from .need import Forgetful, Need, Routine

STOP = 70  # a NanoBot motor's action for a duty of 0


def walking_routines():
    """Walk out and back in each direction, further each time, and try for the gold on the way."""
    act, actions = wumpus.Action, []
    for length in (1, 2, 3):
        out = [act.MOVE, act.PICK_UP_GOLD] * length
        back = [act.TURN_LEFT] * 2 + [act.MOVE] * length + [act.LEAVE, act.TURN_LEFT]
        actions += (out + back) * 4
    return [Routine(actions)]


def driving_routines():
    """Drive out and reverse home, fanning to the right and then to the left, further each time."""

    def hold(left, right, steps):
        return [[STOP + left, STOP + round(right * 1.04), 0]] * steps + [[STOP, STOP, 0]] * 20

    actions = []
    for turn, steps in ((0, 110), (1, 160), (1, 110), (0, 280), (-1, 300), (-1, 280), (1, 380)):
        actions += hold(45 * turn, -45 * turn, 39) + hold(45, 45, steps) + hold(-45, -45, steps)
    return [Routine(actions)]


NEEDS = [
    Need(
        "WumpusDeduce-v0",
        "Memory",
        walking_routines,
        lambda: [Forgetful("scripted", "WumpusDeduce-v0")],
        {"memory": 0},
        episodes=500,
    ),
    Need(
        "NanoBotDrive-v0",
        "The line sensors",
        driving_routines,
        lambda: ["dead-reckoning"],
        episodes=500,
    ),
]
