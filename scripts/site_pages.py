"""A hook for `mkdocs build`: the README is the home page, and each example gets a page."""

import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]


def on_files(files, config):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    files.append(File.generated(config, "index.md", content=re.sub(r'([("])docs/', r"\1", readme)))
    for path in sorted((ROOT / "examples").glob("*.py")):
        page = f"# {path.name}\n\n````python\n{path.read_text(encoding='utf-8')}````\n"
        name, unlisted = f"examples/{path.stem}.md", InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, name, content=page, inclusion=unlisted))
    return files


def on_page_markdown(markdown, **_):
    return re.sub(r"\((?:\.\./)?(examples/\w+)\.py\)", r"(\1.md)", markdown)
