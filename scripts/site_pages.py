"""Hooks for `mkdocs build`, which bring in the files that live outside docs/."""

import configparser
import re
import shutil
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "build" / "sources"
ROOT_PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_startup(**_):
    """Copy the package for mkdocstrings, which finds one by its folder's name.

    The repository's root is the package, but it may have any name, and it holds the venv too.
    """
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    shutil.rmtree(SOURCES, ignore_errors=True)
    for pattern in ["*.py", *setup["options.package_data"]["botyard"].split()]:
        for module in (path for path in ROOT.glob(pattern) if path.suffix == ".py"):
            copy = SOURCES / "botyard" / module.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(module, copy)


def on_files(files, config):
    """Add the README as the home page, the changelog, and a page for each example."""
    for source, name in ROOT_PAGES.items():
        page = re.sub(r'([("])docs/', r"\1", (ROOT / source).read_text(encoding="utf-8"))
        files.append(File.generated(config, name, content=page))
    for path in sorted((ROOT / "examples").glob("*.py")):
        page = f"# {path.name}\n\n````python\n{path.read_text(encoding='utf-8')}````\n"
        name, unlisted = f"examples/{path.stem}.md", InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, name, content=page, inclusion=unlisted))
    return files


def on_page_markdown(markdown, **_):
    """Point links at those pages."""
    markdown = re.sub(r"\((?:\.\./)?CHANGELOG\.md", "(changelog.md", markdown)
    return re.sub(r"\((?:\.\./)?(examples/\w+)\.py\)", r"(\1.md)", markdown)
