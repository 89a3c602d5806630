"""Turn the code blocks of a page of the manual into one script, for the tests and the pictures.

Python blocks run in one namespace, and `botyard` commands in the same process. A Python block whose
first line is `# name.py` is added to that file instead.
"""

import re
import shlex
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

FENCE = r"^(?: *<!-- not run: (.+) -->\n)?( *)```(\w*)\n((?s:.*?))^\2```$"
#: Blocks of these kinds are no programs.
DATA = ("text", "json", "toml")
#: These wait for a person or for another program.
LIVE = ("botyard play", "botyard ros", "botyard match")
FEW_STEPS = 16_384
#: What a small run adds to a command. The last of a repeated option counts.
SMALL = {
    "eval": "--episodes 2 --set max_episode_steps=50",
    "collect": "--episodes 2",
    "grade": "--episodes 2",
    "suite": "--episodes 4 --task NanoBot-v0",
    "sweep": "--trials 1 --episodes 2 --seconds 0.1",
    "train": f"--steps {FEW_STEPS} --set max_episode_steps=20",
    "record": "--set max_episode_steps=20",
    "erebus run": "--until 1",
}


class Block(NamedTuple):
    language: str
    code: str
    #: Why the page says that it is not run.
    excuse: str


def blocks(page: Path) -> list[Block]:
    found = []
    for excuse, _, language, code in re.findall(FENCE, page.read_text(encoding="utf-8"), re.M):
        is_command = re.search(r"^ *([A-Z]+=.* )?(botyard|pip|python3?|git) ", code, re.M)
        language = language or ("sh" if is_command else "text")
        found.append(Block(language, textwrap.dedent(code), excuse))
    return [block for block in found if block.language not in DATA]


def pictures(page: Path) -> list[str]:
    """Name the files that a page's code writes, and that the page shows."""
    return re.findall(r"images/start/([\w-]+\.png)", page.read_text(encoding="utf-8"))


def commands(block: Block) -> list[list[str]]:
    lines = block.code.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def script(page: Path, is_small: bool) -> str:
    """With `is_small`, the script trains for few steps and plays few episodes."""
    parts = [
        f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import page_code as _page",
        "_page.train_briefly()" * is_small,
    ]
    for block in (block for block in blocks(page) if not block.excuse):
        if file := re.match(r"# (\w+\.py)\b", block.code):
            parts.append(f"_page.add_to({file[1]!r}, {block.code!r})")
        elif block.language == "python":
            parts.append(block.code)
        elif block.language == "sh" and all(map(can_run, commands(block))):
            parts += [f"_page.run({words[1:]!r}, {is_small})" for words in commands(block)]
        else:
            raise ValueError(f"{page.name}: put <!-- not run: why --> before\n{block.code}")
    return "\n".join(parts)


def can_run(words: list[str]) -> bool:
    is_plain = not {">", "|", "&", "&&"} & set(words)
    return words[0] == "botyard" and is_plain and not " ".join(words).startswith(LIVE)


def add_to(name: str, code: str) -> None:
    with Path(name).open("a", encoding="utf-8") as file:
        file.write(code)


def run(words: list[str], is_small: bool) -> None:
    from botyard.cli import main

    if is_small:
        line = re.sub(r"generated:\d+", "generated:1", shlex.join(words))
        line = re.sub(r" --workers \d+", "", line)
        words = shlex.split(line)
        words += next((more for name, more in SMALL.items() if line.startswith(name)), "").split()
    try:
        main(words)
    except SystemExit as stop:
        if stop.code:
            raise RuntimeError(f"botyard {shlex.join(words)} failed") from None


def train_briefly() -> None:
    import botyard.training

    train = botyard.training.train

    def briefly(*arguments: Any, **settings: Any) -> Path:
        return train(*arguments, **settings | {"steps": FEW_STEPS})

    botyard.training.train = briefly
