"""The names of Rollerslam: `from botyard.rollerslam import Action, Aim, action`."""

from .envs.rollerslam.actions.orders import STRONGEST, Aim
from .envs.rollerslam.observe.percepts import Skater, Vector
from .envs.rollerslam.state import Action, Zone
from .errors import whole_number

__all__ = ["Action", "Aim", "Skater", "Vector", "Zone", "action"]


def action(kind: Action, aim: int = Aim.BALL, level: int = STRONGEST, target: int = 0) -> list[int]:
    """Return a player's whole action, in the default form.

    Args:
        kind: What to do.
        aim: An `Aim`, or one of the directions 0 to 15, anticlockwise from the team's +x.
        level: The strength, from 0 to 7, or the word to say.
        target: For `Aim.TARGET` or a word: 1 is the nearest team-mate, 2 the next, and so on. A
            word to 0 goes to everyone.
    """
    return [
        whole_number("kind", kind, 0, max(Action).value),
        whole_number("aim", aim, 0, max(Aim).value),
        whole_number("level", level, 0, STRONGEST),
        whole_number("target", target, 0),
    ]
