"""The keys of our four worlds."""

import math
from typing import Any, ClassVar

from ...envs.core.render.canvas import TEXT, Canvas
from ...envs.core.world import World
from ...envs.maze import actions as maze
from ...envs.maze.state import TICK_MS, TICK_S
from ...envs.maze.world import MazeWorld, TilesWorld
from ...envs.rollerslam import state as rink
from ...envs.rollerslam.actions.orders import DIRECTIONS, STRONGEST, Aim
from ...envs.rollerslam.render.renderer import result
from ...envs.rollerslam.rules.control import player_of
from ...envs.rollerslam.world import RollerslamWorld
from ...envs.swarm import state as swarm
from ...envs.swarm.actions import SILENCE, WORDS, Motion
from ...envs.swarm.tasks.holding import has_succeeded
from ...envs.swarm.world import SwarmWorld
from ...envs.wumpus import actions as nanobot
from ...envs.wumpus import state as cave
from ...envs.wumpus.render.picture import CaveRenderer
from ...envs.wumpus.tasks import has_won
from ...envs.wumpus.wheels import body
from ...envs.wumpus.world import DriveWorld, WumpusWorld
from .controls import Controls, GenericControls, Keys

PASS_ARRIVAL_SPEED = 9.0  # m/s
YOU = (214, 60, 110)


def _cave_ending(game: Any) -> str:
    hunter = game.players[0]
    if not hunter.is_dead:
        return "you won, and got the gold home" if has_won(hunter) else "you left without the gold"
    # In the textbook's cave, a wumpus may sit in a trap.
    is_trap = game.fields[hunter.row, hunter.col] & cave.Thing.TRAP.value
    return "you fell into a trap" if is_trap else "a wumpus ate you"


class CaveControls(Controls):
    options: ClassVar = {"fog": True}
    ACTIONS: ClassVar = dict(zip(("up", "left", "right", "space", "G", "L"), cave.Action))

    def __init__(self, world: WumpusWorld) -> None:
        super().__init__(world)
        height, width = world.shape
        self._unfogged = CaveRenderer(height, width, fog=False)

    def legend(self) -> dict[str, str]:
        return {
            "up": "move",
            "left right": "turn",
            "space": "shoot",
            "G": "pick up gold",
            "L": "leave",
        }

    def action(self, keys: Keys, game: Any) -> Any:
        return keys.take_tap(self.ACTIONS)

    def ending(self, game: Any) -> str:
        return _cave_ending(game)

    def annotate(self, canvas: Canvas, renderer: Any, game: Any, is_over: bool) -> Canvas:
        """The fog lifts at the end."""
        steps = int(game.players[0].actions_taken)
        return self._unfogged.draw(game, steps) if is_over else canvas


class DriveControls(Controls):
    """The picture shows the scents of each square that it enters, so no key asks for them."""

    options: ClassVar = {"fog": True}
    steps_per_s = 1 / body.STEP_S

    def legend(self) -> dict[str, str]:
        return {"up down": "drive", "left right": "turn", "shift": "slowly", "space": "shoot"}

    def action(self, keys: Keys, game: Any) -> Any:
        right, ahead = keys.arrows
        duty = body.SLOW_DUTY if keys.shift or not ahead else body.MEDIUM_DUTY
        turn = right * (body.MOST_DUTY - body.MEDIUM_DUTY if ahead else duty)
        command = keys.take_tap({"space": body.Command.SHOOT}) or body.Command.NONE
        return [nanobot.STOP + duty * ahead + turn, nanobot.STOP + duty * ahead - turn, command]

    def ending(self, game: Any) -> str:
        return "you drove off the board" if game.body.is_off_board else _cave_ending(game)


class SwarmControls(Controls):
    steps_per_s = swarm.TICKS_PER_S
    _has_turned = False

    def legend(self) -> dict[str, str]:
        return {
            "up down": "drive",
            "left right": "turn",
            "shift": "slowly",
            "0-9 A-F": "send that word",
        }

    def action(self, keys: Keys, game: Any) -> Any:
        word = next((1 + each for each in range(WORDS) if keys.is_down(f"{each:X}")), SILENCE)
        return [self._motion(keys), word, *[word != SILENCE] * swarm.CHANNELS]

    def _motion(self, keys: Keys) -> Motion:
        """A step either drives or turns, so a curve takes the two by turns."""
        right, ahead = keys.arrows
        self._has_turned = bool(right) and not (ahead and self._has_turned)
        if self._has_turned and keys.shift:
            return Motion.RIGHT_1 if right > 0 else Motion.LEFT_1
        if self._has_turned:
            return Motion.RIGHT_10 if right > 0 else Motion.LEFT_10
        if ahead > 0:
            return Motion.SLOWLY_FORWARD if keys.shift else Motion.FORWARD
        return Motion.BACK if ahead else Motion.STOP

    def ending(self, game: Any) -> str:
        """Only a decision can end an episode without a success."""
        return "the swarm succeeded" if has_succeeded(game.hold) else "the swarm chose wrongly"

    def annotate(self, canvas: Canvas, renderer: Any, game: Any, is_over: bool) -> Canvas:
        robot = game.robots[self.world.learner]
        x, y = renderer.above_robot(robot.x, robot.y)
        canvas.dot(YOU, (x, y - 16), 14)
        canvas.label("you", (x, y - 17), 18, TEXT)
        return canvas


class MazeControls(Controls):
    steps_per_s: float | None = 1 / (maze.STEP_TICKS * TICK_S)

    def __init__(self, world: MazeWorld) -> None:
        super().__init__(world)
        commands = list(maze.Command)[1 : maze.command_count(world.config)]
        self._commands = {each.name.removeprefix("REPORT_")[0]: each for each in commands}

    def legend(self) -> dict[str, str]:
        return {"up down": "drive", "left right": "turn", "shift": "slowly"} | self._reports()

    def _reports(self) -> dict[str, str]:
        legend = {"H S U": "report a victim", "F P C O": "a hazard", "E": "exit, at the start"}
        return legend | ({"L": "lack of progress"} if "L" in self._commands else {})

    def action(self, keys: Keys, game: Any) -> Any:
        """A wheel has four notches each way. A turn takes half of them, and a curve one."""
        right, ahead = keys.arrows
        if ahead and right:
            drive, turn = (1 if keys.shift else 3) * ahead, right
        else:
            drive, turn = (1 if keys.shift else 4) * ahead, (1 if keys.shift else 2) * right
        command = keys.take_tap(self._commands) or maze.Command.NONE
        return [maze.STOP + drive + turn, maze.STOP + drive - turn, command]

    def ending(self, game: Any) -> str:
        referee = game.referee
        if referee.battery <= 0:
            return "the battery ran out"
        if referee.game_ticks * TICK_MS >= game.rules.duration_s * 1000:
            return "time is up"
        return f"you exited, {'with' if referee.has_exit_bonus else 'without'} the exit bonus"


class TileControls(MazeControls):
    steps_per_s = None

    def legend(self) -> dict[str, str]:
        return {"up": "half a tile on", "left right": "turn", "space": "wait"} | self._reports()

    def action(self, keys: Keys, game: Any) -> Any:
        moves: dict[str, int] = dict(zip(("up", "left", "right", "space"), maze.Move))
        commands = {key: maze.Move.WAIT + command for key, command in self._commands.items()}
        return keys.take_tap(moves | commands)


class RinkControls(Controls):
    TAPS: ClassVar = {"A": "throw", "S": "kick", "D": "pass", "C": "call"}

    def __init__(self, world: RollerslamWorld) -> None:
        super().__init__(world)
        self.steps_per_s = 1 / world.config.cycle_s

    def legend(self) -> dict[str, str]:
        return {
            "arrows": "skate",
            "space": "skate at the ball",
            "A": "throw at the goal",
            "S": "kick",
            "shift": "aim with the arrows",
            "D": "pass to the nearest",
            "C": "call for a pass",
        }

    def action(self, keys: Keys, game: Any) -> Any:
        right, up = keys.arrows
        heading = round(math.atan2(up, right) / math.tau * DIRECTIONS) % DIRECTIONS
        tap = keys.take_tap(self.TAPS)
        if tap == "call":
            return [rink.Action.SAY, 0, rink.OVER_HERE, 0]
        if tap == "pass" and game.rules.blues > 1:
            return [rink.Action.THROW, Aim.TARGET, self._pass_strength(game), 1]
        if tap in ("throw", "kick"):
            aim = heading if keys.shift and (right or up) else Aim.GOAL
            return [rink.Action[tap.upper()], aim, STRONGEST, 0]
        if keys.is_down("space"):
            return [rink.Action.DASH, Aim.BALL, STRONGEST, 0]
        return [rink.Action.DASH, heading, STRONGEST * bool(right or up), 0]

    def ending(self, game: Any) -> str:
        return result(game)

    def _pass_strength(self, game: Any) -> int:
        """Enough to arrive, and slow enough to catch."""
        mates = game.players.position[: game.rules.blues].tolist()
        here = mates.pop(player_of(game, self.world.learner))
        distance = min(abs(mate - here) for mate in mates)
        speed = math.sqrt(PASS_ARRIVAL_SPEED**2 + 2 * game.rules.friction * distance)
        return min(math.ceil(STRONGEST * speed / game.rules.throw_speed), STRONGEST)

    def annotate(self, canvas: Canvas, renderer: Any, game: Any, is_over: bool) -> Canvas:
        here = game.players[player_of(game, self.world.learner)].position
        renderer.annotate(canvas, here, here, "you")
        return canvas


#: A subclass comes before its base.
CONTROLS: dict[type, type[Controls]] = {
    WumpusWorld: CaveControls,
    DriveWorld: DriveControls,
    SwarmWorld: SwarmControls,
    TilesWorld: TileControls,
    MazeWorld: MazeControls,
    RollerslamWorld: RinkControls,
}


def controls_for(world: World[Any]) -> type[Controls]:
    return next(
        (kind for base, kind in CONTROLS.items() if isinstance(world, base)), GenericControls
    )
