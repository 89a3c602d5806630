import numpy as np
import pytest

import botyard
from botyard.envs.rollerslam.calls import judge_calls
from botyard.envs.rollerslam.state import NOBODY, Action

# No chance in anything, unless a test asks for it.
EXACT = {"throw_error_deg": 0, "kick_error_deg": 0, "tackle_chance": 0, "uncatchable_speed": 10_000}


class Position:
    """A match set up by hand, in the frame of the team `side`: it is "us", and attacks to +x.

    Players are numbered in the order given, ours first. Points are x + yi, in metres. Each of
    `rows` copies has its own luck.
    """

    def __init__(self, side, ours, theirs=(-20 + 20j,), ball=None, rows=1, **options):
        sizes = (len(theirs), len(ours)) if side else (len(ours), len(theirs))
        self.batch = botyard.make_batch(
            "Rollerslam-v0",
            rows,
            team_size=sizes[0],
            red_size=sizes[1],
            actions="continuous",
            nearest=2,
            autoreset="disabled",
            **EXACT | options,
        )
        self.batch.reset(seed=0)
        self.side, self.turn = side, -1 if side else 1
        seats = list(range(sum(sizes)))
        self.seats = seats[sizes[0] :] + seats[: sizes[0]] if side else seats
        self.sides = [side] * len(ours) + [1 - side] * len(theirs)
        self.games = [self.batch.game(row) for row in range(rows)]
        self.game = self.games[0]
        for number, point in enumerate([*ours, *theirs]):
            self.put(number, point)
        if ball is None:
            self.give(0)
        else:
            self.roll(ball, 0)

    def put(self, number, point, velocity=0):
        for game in self.games:
            player = game.players[self.seats[number]]
            player.position, player.velocity = self.turn * point, self.turn * velocity

    def give(self, number):
        for game in self.games:
            ball, seat = game.ball, self.seats[number]
            ball.carrier = ball.holder = seat
            ball.owner = game.match.previous_owner = self.sides[number]
            ball.position = game.players[seat].position

    def roll(self, point, velocity):
        for game in self.games:
            game.ball.carrier = NOBODY
            game.ball.position, game.ball.velocity = self.turn * point, self.turn * velocity

    def step(self, *orders):
        """An order is (player, action, vector), with (word, rank of the listener) to say."""
        actions = np.zeros((self.batch.num_seats, 9), np.float32)
        for number, kind, vector, *speech in orders:
            push = complex(vector) * (1 if self.sides[number] == self.side else -1)
            action = actions[self.seats[number]]
            action[kind], action[5], action[6] = 1, push.real, push.imag
            if speech:
                size = self.sides.count(self.sides[number])
                action[7:] = (2 * speech[0] + 1) / 8 - 1, (2 * speech[1] + 1) / size - 1
        _, reward, _, _ = self.batch.step(
            np.broadcast_to(actions, (len(self.games), *actions.shape))
        )
        return reward[0, self.seats[0]]

    def wait(self, cycles):
        return sum(self.step() for _ in range(cycles))

    def shoot(self, kind, point, number=0, cycles=15):
        """At full strength. Return the reward of the player's team as the ball flies."""
        way = point - self.where(number)
        return self.step((number, kind, way / abs(way))) + self.wait(cycles)

    def carry_along(self, points, number=0):
        """Move a carrier from point to point, one a cycle."""
        total = 0
        for point in points:
            self.put(number, point)
            total += self.step()
        return total

    def dash(self, vector, number=0):
        return self.step((number, Action.DASH, vector))

    def player(self, number):
        return self.game.players[self.seats[number]]

    def where(self, number):
        return self.turn * self.player(number).position

    def sees(self, number):
        return self.batch.layout.unpack(self.batch.obs[:, self.seats[number]])

    def share_carried_by(self, number):
        return np.mean([game.ball.carrier == self.seats[number] for game in self.games])

    @property
    def ball(self):
        return self.turn * self.game.ball.position

    @property
    def scores(self):
        return [call.event for call in judge_calls(self.batch) if call.team]


@pytest.fixture(params=[0, 1], ids=["blue", "red"])
def position(request):
    """Every rule is tested for both teams, and so at both ends of the rink."""
    return lambda *places, **options: Position(request.param, *places, **options)
