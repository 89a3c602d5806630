"""Measure speed, start-up and memory. A row that has a peer first installs it into a venv."""

import platform
import re
import sys
from importlib import metadata
from pathlib import Path

from .. import ROOT
from ..tables import choose, command_line, rewrite, run, tables_in
from . import costs, erebus, gpu, interfaces, learning, match, races
from .timing import PAGE


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    versions = (f"{name} {metadata.version(name)}" for name in ("Numba", "NumPy"))
    processor = named[1] if named else platform.processor()
    return f"On {processor}, with Python {platform.python_version()}, {' and '.join(versions)}."


def main() -> int:
    parser, venvs = command_line(__doc__), ROOT / "benchmarks" / ".peers"
    parser.add_argument("--seconds", type=float, default=0.4, help="CPU time for each timed run")
    parser.add_argument("--peers", type=Path, default=venvs, help="where the peers' venvs are kept")
    parser.add_argument("--bare-python", default=sys.executable, help="for erebus run --python")
    parser.add_argument("--gpu-peers", metavar="PYTHON", help="one that has the GPU's peers")
    tables = tables_in(races, interfaces, costs, learning, erebus, match, gpu)
    job, chosen = choose(parser, tables)
    if not 0 < job.seconds < float("inf"):
        parser.error("--seconds must be positive and finite")
    job.seconds = job.size(job.seconds, small=0.01)
    on_page = [each for each in tables if each.page == PAGE]
    written = [each for each in on_page if job.write and each in chosen]
    if written and written != on_page and machine() not in (job.docs / PAGE).read_text("utf-8"):
        parser.error(f"the other tables of {PAGE} are from another set-up; write all of them")
    lines, is_well = run(job, chosen)
    if written:
        rewrite(job.docs / PAGE, r"(?m)^On .*, with Python .*", lambda _: machine())
    if races.peers in written:
        races.draw_chart(lines["peers"], job.docs / "images" / "speed.png")
    return 0 if is_well else 1


if __name__ == "__main__":
    sys.exit(main())
