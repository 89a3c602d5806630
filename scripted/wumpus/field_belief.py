"""What NanoBot believes of one field, as plain data for words and pictures."""

from dataclasses import dataclass

LETTERS = {"trap": "P", "wumpus": "W", "gold": "G"}


@dataclass(frozen=True)
class FieldBelief:
    """A belief about one field. The things are "trap", "wumpus" and "gold"."""

    visited: bool
    #: What may be there.
    possible: frozenset[str]
    #: What deduction 3 has shown to be there.
    certain: frozenset[str]
    #: What cannot be there, and why.
    ruled_out: dict[str, str]
    #: The chance of death, where `bayes` has worked it out.
    risk: float | None

    @property
    def safe(self) -> bool:
        return self.possible <= {"gold"}
