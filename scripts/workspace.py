"""Sets up a venv for the other scripts. It needs nothing but Python."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = Path(os.environ.get("BOTYARD_VENV", ROOT / ".venv"))
TORCH = "torch==2.13.0"  # the release that the tests and figures were run with


def prepare_venv(folder: Path, requirements: list[str]) -> Path:
    """Create the venv and install into it, unless that has been done. Return its Python."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"botyard needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    python = folder.absolute() / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    receipt = folder / "installed.txt"
    wanted = f"{requirements}\n{(ROOT / 'setup.cfg').read_text(encoding='utf-8')}"
    done = receipt.read_text(encoding="utf-8") if receipt.exists() else ""
    if wanted not in done:
        print(f"Installing into {folder}", file=sys.stderr, flush=True)
        if not done:
            venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([python, "-m", "pip", "install", "-q", *requirements], cwd=ROOT):
            sys.exit("pip failed; see its message above")
        receipt.write_text(done + wanted, encoding="utf-8")
    return python
