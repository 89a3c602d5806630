"""Write the manual's generated pages: the gallery, each id's page, and most of the reference.

They go into docs/, or into the folder that is given. A test checks that they are current.
"""

import sys
from pathlib import Path

from manual import ids
from manual.commands import commands_page
from manual.forms import forms_page
from manual.hyperparameters import hyperparameters_page
from manual.writing import DOCS, worlds_by_folder


def write_pages(folder: Path) -> None:
    worlds = worlds_by_folder()
    pages = ids.pages(worlds) | {
        "reference.md": forms_page(worlds),
        "commands.md": commands_page(),
        "hyperparameters.md": hyperparameters_page(),
    }
    (folder / "envs").mkdir(parents=True, exist_ok=True)
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]) if sys.argv[1:] else DOCS)
