"""Tables in Markdown, and putting them into the manual."""

import re
import sys
from pathlib import Path

from botyard.stages.files import new_file

DOCS = Path(__file__).resolve().parents[1] / "docs"


def table(header: str, alignment: str, rows: list[list[str]]) -> str:
    rule = "".join("|---" if side == "l" else "|--:" for side in alignment) + "|"
    return "\n".join([f"| {header} |", rule, *(f"| {' | '.join(row)} |" for row in rows)])


def rewrite(page: str, tables: list[str]) -> None:
    """Each table replaces the page's that has the same header."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for new in tables:
        old = re.search(re.escape(new.partition("\n")[0]) + r"(\n\|.*)*", text)
        if old is None:
            sys.exit(f"{DOCS / page} has no table that begins {new.splitlines()[0]}")
        text = text.replace(old[0], new)
    with new_file(DOCS / page, overwrite=True) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
