"""Turns what the robot does into the cave's own actions, and `rules.py` decides the rest."""

import math

from ...core.jit import inline_kernel, kernel, separate_kernel
from ...core.rng import Rng
from ..rules import die, end_round, is_on_gold, may_leave, take_turn
from ..sensors.lines import read_lines
from ..sensors.odometry import quarters, reckon
from ..state import Action, Heading, Note, Percept, Player, Thing
from .body import ANY_NUMBER, SQUARE_MM, STOP_MS, Body, Command, Drive, Scent
from .motion import roll


@inline_kernel
def drive_step(drive: Drive, rng: Rng) -> None:
    """Move the robot, play what that amounts to in the cave, and answer what it says."""
    body, hunter = drive.body, drive.players[0]
    if not hunter.is_playing:
        return
    roll(drive, rng)
    read_lines(drive, rng)
    reckon(drive)
    follow_axle(drive, rng)
    hunter.heading = quarters(body.pose.angle) % 4
    if is_on_gold(hunter) and not hunter.has_gold:
        play(drive, Action.PICK_UP_GOLD, rng)
    if may_leave(drive.rules, hunter):
        play(drive, Action.LEAVE, rng)
    if body.command == Command.SHOOT and hunter.has_arrow and hunter.is_playing:
        play(drive, Action.SHOOT, rng)
    body.is_answered = grants_answer(body, drive.errors.questions)
    body.scent = scent_byte(hunter) if body.is_answered else 0
    if body.is_answered and not drive.fields[hunter.row, hunter.col] & Thing.ANSWERED:
        drive.fields[hunter.row, hunter.col] |= Thing.ANSWERED
        body.squares_answered += 1


@kernel
def grants_answer(body: Body, questions: int) -> bool:
    """Where questions are counted, the robot must stop to ask. All at one stop count as one."""
    is_asking = body.command == Command.ASK
    if questions == ANY_NUMBER:
        return is_asking
    if body.stood_ms < STOP_MS:
        body.is_stop_answered = False
    elif is_asking and not body.is_stop_answered and body.questions_left > 0:
        body.is_stop_answered = True
        body.questions_left -= 1
    return is_asking and body.is_stop_answered


@inline_kernel
def follow_axle(drive: Drive, rng: Rng) -> None:
    """The robot is in the square that holds its axle's middle. To leave the board is to lose."""
    body, hunter = drive.body, drive.players[0]
    row, col = math.floor(body.pose.y / SQUARE_MM), math.floor(body.pose.x / SQUARE_MM)
    while hunter.is_playing and (row != hunter.row or col != hunter.col):
        if row != hunter.row:
            hunter.heading = Heading.UP if row < hunter.row else Heading.DOWN
        else:
            hunter.heading = Heading.LEFT if col < hunter.col else Heading.RIGHT
        play(drive, Action.MOVE, rng)
        if hunter.outcome == Percept.BUMP:
            body.is_off_board = True
            die(drive, hunter)


@separate_kernel
def play(drive: Drive, action: Action, rng: Rng) -> None:
    drive.players[0].action = action.value
    take_turn(drive, 0, rng)
    end_round(drive, rng)
    if not drive.errors.counts_actions:
        drive.players[0].actions_taken = 0


@kernel
def scent_byte(hunter: Player) -> int:
    byte = 0
    if hunter.scents & Note.DRAFTY:
        byte |= Scent.BREEZE
    if hunter.scents & Note.STINKY:
        byte |= Scent.STENCH
    if hunter.scents & Note.GLITTER:
        byte |= Scent.GLITTER
    if hunter.scents & Note.SHINY:
        byte |= Scent.GOLD
    return byte
