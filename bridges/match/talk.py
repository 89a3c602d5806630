"""The texts of a live match: what players say to each other, and the judge to all."""

from collections import deque
from typing import NamedTuple

JUDGE = "judge"
START, END = "start", "end"
MOST_SHOWN = 12  # keeps a state within a message's limit


class Text(NamedTuple):
    speaker: str
    #: A seat, or None for everyone.
    listener: str | None
    words: str


class Talk:
    """A text is heard in the cycle after the one in which it was said, and only then."""

    def __init__(self) -> None:
        self._heard: list[Text] = []
        #: The latest texts, each with the cycle in which it was heard.
        self.latest: deque[tuple[int, Text]] = deque(maxlen=MOST_SHOWN)

    def deliver(self, cycle: int, texts: list[Text]) -> None:
        self._heard = texts
        self.latest.extend((cycle, text) for text in texts)

    def heard_by(self, seat: str | None) -> list[dict[str, str]]:
        """What a seat hears in this cycle. With None, only what everyone does."""
        texts = [text for text in self._heard if text.listener in (None, seat)]
        return [{"from": text.speaker, "text": text.words} for text in texts]
