"""Make all of the manual's pictures and generated pages again.

With `start`, make only the pictures that the Start pages' own code draws.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import page_code

SCRIPTS = Path(__file__).resolve().parent
DOCS = SCRIPTS.parent / "docs"


def run(script: Path) -> None:
    subprocess.run([sys.executable, script], cwd=script.parent, check=True)


def draw_by_running(page: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "page.py")
        script.write_text(page_code.script(page, is_small=False), encoding="utf-8")
        run(script)
        for name in page_code.pictures(page):
            shutil.copy(Path(folder, name), DOCS / "images" / "start" / name)


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["start"]):
        sys.exit(__doc__)
    for page in filter(page_code.pictures, sorted(DOCS.rglob("*.md"))):
        draw_by_running(page)
    if not sys.argv[1:]:
        run(SCRIPTS / "pictures.py")
        run(SCRIPTS / "reference.py")
