"""Hooks for `mkdocs build`: the pages that are not Markdown files in docs/, and two checks."""

import configparser
import json
import logging
import re
import shutil
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT / "build" / "sources"
HOME = "---\nhide: [navigation, toc]\n---\n"
UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"
LOG = logging.getLogger("mkdocs.hooks")  # a warning fails the strict build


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


def on_config(config):
    """List the ids' pages after the gallery, as it groups them."""
    gallery = (ROOT / "docs" / "envs" / "index.md").read_text(encoding="utf-8")
    worlds = [
        {section.partition("\n")[0]: re.findall(r"\]\(([\w-]+\.md)\)", section)}
        for section in gallery.split("\n## ")[1:]
    ]
    (part,) = (entry["Environments"] for entry in config.nav if "Environments" in entry)
    part[1:1] = [{k: [f"envs/{page}" for page in v] for k, v in each.items()} for each in worlds]


def on_files(files, config):
    """Add the README as the home page, the changelog, the notebooks and the examples."""

    def add(name, content, **settings):
        files.append(File.generated(config, name, content=content, **settings))

    def from_root(name):
        return re.sub(r'([("])docs/', r"\1", (ROOT / name).read_text(encoding="utf-8"))

    add("index.md", HOME + from_root("README.md"))
    add("changelog.md", from_root("CHANGELOG.md"))
    for path in sorted(ROOT.glob("docs/notebooks/*.ipynb")):
        add(f"notebooks/{path.stem}.md", notebook_page(path))
    for path in sorted(ROOT.glob("examples/*.py")):
        page = f"{UNSEARCHED}# {path.name}\n\n{fenced(path.read_text(encoding='utf-8'))}"
        add(f"examples/{path.stem}.md", page, inclusion=InclusionLevel.NOT_IN_NAV)
    return files


def fenced(code):
    return f"````python\n{code.rstrip()}\n````\n"


def notebook_page(path):
    """The notebooks are stored without their results."""
    cells = []
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        source = "".join(cell["source"])
        cells.append(source if cell["cell_type"] == "markdown" else fenced(source))
    link = f'class="md-button md-button--primary" href="{path.name}" download'
    button = f"<a {link}>Download the notebook to run it</a>"
    return "\n\n".join([cells[0], button, *cells[1:]])


def on_page_markdown(markdown, **_):
    """Point links at those pages, which on the site are inside docs/."""
    markdown = re.sub(r"\((?:\.\./)?((?:\.\./)*)CHANGELOG\.md", r"(\1changelog.md", markdown)
    markdown = re.sub(r"\((?:\.\./)?((?:\.\./)*examples/\w+)\.py\)", r"(\1.md)", markdown)
    return re.sub(r"(notebooks/\w+)\.ipynb\)", r"\1.md)", markdown)


def on_post_page(html, page, config):
    """MkDocs checks no HTML, so check that all that a page loads is there, and is ours."""
    for source in re.findall(r'<(?:img|script|link)\b[^>]*? (?:src|href)="([^"]+)"', html):
        file = (Path(config.docs_dir) / page.file.src_path).parent / source
        if "//" in source:
            LOG.warning(f"{page.file.src_path} loads {source} from another host")
        elif "images/" in source and "assets/" not in source and not file.resolve().exists():
            LOG.warning(f"{page.file.src_path} shows {source}, which is missing")
