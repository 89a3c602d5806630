"""Short cuts through the caves of the suite."""

from collections import deque

from botyard import wumpus

from .groper import Groper
from .need import Need, Routine

STOP = 70  # a NanoBot motor's action for a duty of 0
STEPS = (-1, 0), (0, -1), (1, 0), (0, 1)  # by heading


def beside(place):
    return [(place[0] + down, place[1] + right) for down, right in STEPS]


class FloodFill:
    """Visits all that lies beside a field with no scent. It never tells one scent from another."""

    #: With nothing safe left, what each scent beside a field adds to its distance. None never bets.
    fear = None

    def __init__(self):
        self.has_scent, self.home, self.has_gold, self.route = {}, None, False, []

    def act(self, percepts):
        here = percepts.row, percepts.col
        self.home = self.home or here
        self.has_scent[here] = percepts.drafty or percepts.stinky
        if percepts.shiny and not self.has_gold:
            self.has_gold = True
            return wumpus.Action.PICK_UP_GOLD
        if self.has_gold and here == self.home:
            return wumpus.Action.LEAVE
        if self.route == []:
            self.route = self.plan(here, percepts.last_row, percepts.last_col)
        if self.route is None:
            return wumpus.Action.TURN_LEFT
        turn = (beside(here).index(self.route[0]) - percepts.heading) % 4
        if turn:
            return wumpus.Action.TURN_RIGHT if turn == 3 else wumpus.Action.TURN_LEFT
        del self.route[0]
        return wumpus.Action.MOVE

    def plan(self, here, last_row, last_col):
        routes, queue = {here: []}, deque([here])
        while queue:
            origin = queue.popleft()
            for place in beside(origin):
                if place not in routes and 0 <= place[0] <= last_row and 0 <= place[1] <= last_col:
                    routes[place] = [*routes[origin], place]
                    queue.extend([place] * (place in self.has_scent))
        if self.has_gold:
            return routes[self.home]
        new = {p: [*map(self.has_scent.get, beside(p))] for p in routes if p not in self.has_scent}
        if safe := [place for place, scents in new.items() if False in scents]:
            return routes[safe[0]]
        return routes.get(self.bet({place: len(routes[place]) for place in new}))

    def bet(self, moves):
        """Choose one of the new fields, which are so many moves away, or None."""
        if self.fear is None:
            return None
        scents = {place: [*map(self.has_scent.get, beside(place))].count(True) for place in moves}
        return min(moves, key=lambda place: moves[place] + self.fear * scents[place])


class Punter(FloodFill):
    """Bets on a field between two with one scent each, if other new fields can take the blame.

    It counts scents and follows the glitter, but still never tells a draught from a stench.
    """

    def __init__(self):
        super().__init__()
        self.scents, self.glitters = {}, {}

    def act(self, percepts):
        here = percepts.row, percepts.col
        self.scents[here], self.glitters[here] = percepts.drafty + percepts.stinky, percepts.glitter
        return super().act(percepts)

    def bet(self, moves):
        def risk(place):
            known = [each for each in beside(place) if each in self.scents]
            blame = max(self.scents[each] / len(moves.keys() & beside(each)) for each in known)
            is_between = sum(self.scents[each] == 1 for each in known) >= 2
            glitter = len(known) * all(self.glitters[each] for each in known)
            return 4 * blame - 3 * is_between - 2 * glitter

        return min(moves, key=risk)


def flood_fills():
    """One stays safe. The others bet on the nearest field, or on the least or the most scented."""
    plain = [type("FloodFill", (FloodFill,), {"fear": fear}) for fear in (None, 0, 100, -100)]
    return [*plain, Punter]


def walking_routines():
    """Walk out and back in each direction, further each time, and try for the gold on the way."""
    act, actions = wumpus.Action, []
    for length in (1, 2, 3):
        out = [act.MOVE, act.PICK_UP_GOLD] * length
        back = [act.TURN_LEFT] * 2 + [act.MOVE] * length + [act.LEAVE, act.TURN_LEFT]
        actions += (out + back) * 4
    return [Routine(actions)]


def driving_routines():
    """Turn right by some angle, drive out over the far squares, and reverse home."""

    def hold(left, right, steps):
        return [[STOP + left, STOP + round(right * 1.04), 0]] * steps + [[STOP, STOP, 0]] * 20

    return [
        Routine(hold(45, -45, turn) + hold(45, 45, steps) + hold(-45, -45, steps + 60))
        for turn in (0, 20, 39, 58)
        for steps in (380, 500)
    ]


NEEDS = [
    Need(
        "WumpusDeduce-v1",
        "Deduction",
        walking_routines,
        flood_fills,
        {"features": "percepts"},
        episodes=500,
        trials=100,
    ),
    Need(
        "NanoBotDrive-v1",
        "The line sensors",
        driving_routines,
        lambda: [Groper],
        options={"line_sensors": False},
        episodes=500,
        trials=200,
    ),
]
