"""Short cuts through the caves of the suite."""

import math
from collections import deque, namedtuple

from botyard import wumpus
from botyard.authoring import Behaviour, Record, below, kernel, preset, record
from botyard.envs.wumpus.geometry.grid import ahead
from botyard.envs.wumpus.sensors.lines import nearest_line
from botyard.envs.wumpus.sensors.pose_filter import meet_edge
from botyard.envs.wumpus.sensors.readings import READING
from botyard.envs.wumpus.wheels.body import Command
from botyard.scripted.wumpus import SteeredBayes, steering
from botyard.scripted.wumpus.steering import Errand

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


class Probe(Record):
    inset_mm: float  # it keeps so much nearer to the board's middle than each square's middle is
    reach_mm: float  # so near a line, it stops and asks
    stride_mm: float  # after each such distance
    scent: int  # the last answer
    x: float  # where it got that
    y: float


ProbingMemory = namedtuple("ProbingMemory", [*steering.PilotMemory._fields, "probe"])


@kernel
def probe_for_lines(memory, obs, action, rng):
    pilot, log, probe, pose = memory.pilot, memory.log, memory.probe, memory.pilot.estimate.pose
    is_lost = memory.status.has_gold and memory.status.here == memory.status.home
    if log.has_started and is_lost and pilot.errand == Errand.ASK:
        # At home the episode would be over, so it tries further on towards the corner.
        log.heading, pilot.errand = 1 + below(rng, 2), Errand.MOVE.value
        down, right = ahead(0, 0, log.heading)
        pose.x, pose.y, probe.scent = pose.x - 120 * right, pose.y - 120 * down, -1
    if not log.has_started or log.has_just_shot:
        probe.scent = -1
    has_moved = pilot.estimate.is_started and log.has_started
    out_x = math.copysign(probe.inset_mm, log.col - obs[READING.board + 1] / 2) * has_moved
    out_y = math.copysign(probe.inset_mm, log.row - obs[READING.board] / 2) * has_moved
    pose.x, pose.y = pose.x + out_x, pose.y + out_y
    steering.act(memory, obs, action, rng)
    pose.x, pose.y = pose.x - out_x, pose.y - out_y
    if obs[READING.is_answered]:
        take_scent_as_line(probe, pilot.estimate, obs)
    along = pose.x if log.heading % 2 else pose.y
    if pilot.errand == Errand.MOVE:
        action[2] = Command.ASK.value
        is_due = math.hypot(pose.x - probe.x, pose.y - probe.y) > probe.stride_mm
        if is_due and abs(along - nearest_line(along)) < probe.reach_mm:
            action[0] = action[1] = STOP
            pilot.speeds[:] = 0.0


@kernel
def take_scent_as_line(probe, estimate, obs):
    """Between two answers that differ, the axle has crossed a line."""
    scent, motion = 0, (estimate.pose.x - probe.x, estimate.pose.y - probe.y)
    for bit in range(4):
        scent += int(obs[READING.scent + bit]) << bit
    if scent != probe.scent >= 0:
        meet_edge(estimate, (0.0, 0.0), motion, 0.0, 2 + math.hypot(*motion) ** 2 / 12, obs)
    probe.scent, probe.x, probe.y = scent, estimate.pose.x, estimate.pose.y


class Prober(SteeredBayes):
    """Drives gently by its encoders, shuns the edge, and takes a change of scent as a line."""

    behaviour = Behaviour(steering.forget, probe_for_lines)
    settings = ()

    def blueprint(self):
        probe = preset(record(Probe, **dict(self.settings)))
        return ProbingMemory(*super().blueprint(), probe)


def probers():
    """With no reach it asks only in the middle of each square, which is dead reckoning."""
    return [
        type(
            "Prober",
            (Prober,),
            {"settings": {"inset_mm": inset, "reach_mm": reach, "stride_mm": 10}},
        )
        for inset in (0, 30)
        for reach in (0, 100)
    ]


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
        probers,
        options={"line_sensors": False},
        episodes=500,
        trials=200,
    ),
]
