"""Running a Jupyter notebook's code, for the agent that it defines."""

import ast
import codeop
import contextlib
import linecache
import re
import sys
import textwrap
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from ...errors import BotyardError
from ...stages.files import parse_json, read_text

#: What a notebook calls to try an agent out. They would play it, and might fail or hang with it.
TRIALS = ("record", "evaluate", "compare", "suite", "grade")
DEFINITION = re.compile(r"^(class\s|def Agent\b|Agent\s*=)", re.MULTILINE)
#: A cell magic whose body is not Python, as that of `%%bash`.
FOREIGN_CELL = re.compile(r"\s*%%(?!time\b|capture\b|(write)?file .*\.py\b)")
TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+")
WRITTEN_MODULE = re.compile(r"\s*%%(?:write)?file +(?:-a +)?(\w+)\.py\b")
#: A magic, a shell command or a call for help. The commonest magics need no percent sign.
IPYTHON_LINE = re.compile(
    r"([ \t]*)(([\w, ]+= *)?[%!](?!=).*|\?.*|[\w.]+\?\??|(pip|conda|cd|ls) +[^=\s].*)"
)


def run_notebook(path: Path, module: ModuleType) -> None:
    """Run the cells in order, and stop at the first error, as "Run All" does.

    The error is raised unless every class has been defined by then.
    """
    cells = _code_cells(path)
    last_needed = max((at for at, text in cells.items() if DEFINITION.search(text)), default=None)
    vars(module)["display"] = lambda *_, **__: None  # which IPython supplies
    compiled: Any = codeop.Compile()  # it remembers `from __future__`
    with contextlib.ExitStack() as afterwards:
        for number, text in cells.items():
            name = f"{path}, cell {number}"
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
            if (written := WRITTEN_MODULE.match(text)) and written[1] not in sys.modules:
                sys.modules[written[1]] = module  # no file is written, but it can be imported
                afterwards.callback(sys.modules.pop, written[1], None)
            try:
                for statement in _parsed(text, name).body:
                    if not _is_trial(statement, module):
                        exec(compiled(ast.Module([statement], []), name, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                if last_needed is None or number <= last_needed:
                    raise
                warnings.warn(f"{name} raised {error!r}, so no later cell is run", stacklevel=1)
                return


def _code_cells(path: Path) -> dict[int, str]:
    """Map the place of each code cell, among all cells and from 1, to its text."""
    notebook = parse_json(read_text(path), str(path))
    try:
        cells = {
            number: "".join(cell["source"]).replace("\r\n", "\n")
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (KeyError, TypeError):
        raise BotyardError(f"{path}: not a Jupyter notebook") from None
    return {number: text for number, text in cells.items() if not FOREIGN_CELL.match(text)}


def _parsed(text: str, name: str) -> ast.Module:
    """Parse a cell, without its magics and shell commands. Each line keeps its number.

    Only a line that Python refuses is taken for one, since a line of Python may begin with `%`.
    """
    lines = textwrap.dedent(text).split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), name)
        except SyntaxError as error:
            if not _drop_magic(lines, min(error.lineno or 1, len(lines)) - 1):
                raise


def _drop_magic(lines: list[str], last: int) -> bool:
    """Blank the magic nearest above a refused line. A quote in one moves the error further down."""
    for at in range(last, -1, -1):
        if TIMED_LINE.match(lines[at]):
            lines[at] = TIMED_LINE.sub(r"\1", lines[at])
            return True
        if magic := IPYTHON_LINE.fullmatch(lines[at]):
            end = at
            while lines[end].endswith("\\") and end + 1 < len(lines):
                end += 1
            lines[at : end + 1] = [f"{magic[1]}pass", *[""] * (end - at)]
            return True
    return False


def _is_trial(statement: ast.stmt, module: ModuleType) -> bool:
    """Whether a statement only calls one of `TRIALS`, and keeps nothing of it."""
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)):
        return False
    first, *rest = ast.unparse(statement.value.func).split(".")
    found = vars(module).get(first)
    home = found.__name__ if isinstance(found, ModuleType) else getattr(found, "__module__", "")
    return [first, *rest][-1] in TRIALS and str(home).partition(".")[0] == "botyard"
