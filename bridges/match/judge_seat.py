"""The judge's seat in a client's hands. The score and the longest time stay the rules' own."""

from dataclasses import dataclass

from ...errors import BotyardError, brief
from .link import Link
from .protocol import MAX_TEXT, Message, label
from .talk import END, JUDGE, START


@dataclass(eq=False)
class JudgeSeat:
    link: Link
    name: str
    has_said_start: bool
    #: Whether it has yet to answer in this cycle.
    is_silent: bool = True
    announcement: str | None = None

    def say(self, message: Message, has_started: bool, counts: bool) -> bool:
        """Check and take a `say`, and return whether it ends the match.

        With `counts=False`, for one that came too late, it is only checked.
        """
        if message.get("seat") not in (None, JUDGE):
            raise BotyardError(f"{brief(message['seat'])} is not a seat of this connection")
        if message.get("to") is not None:
            raise BotyardError("the judge speaks to everyone, so leave out to")
        words = label("text", message.get("text"), MAX_TEXT)
        if not has_started and words not in (None, START):
            raise BotyardError(f"the match has not started; the judge first says {START}")
        if not counts:
            return False
        if has_started:  # a second start is an answer, but nobody hears it
            self.is_silent, self.announcement = False, None if words == START else words
        elif words == START:
            self.has_said_start = True
        return words == END

    def end_cycle(self) -> str | None:
        """Return what it has said in the cycle, and start afresh for the next."""
        words, self.announcement, self.is_silent = self.announcement, None, True
        return words
