import re
import runpy

import pytest
from driving import ROOT, python

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
WORLDS = sorted(path.parent.name for path in ROOT.glob("envs/*/__init__.py"))
WORLDS.remove("core")
HEADINGS = ["The job", "Actions", "Observations", "Reward", "Ending", "Options", "Baselines"]


def code_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def test_the_reference_matches_the_code():
    generator = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"]()
    written = generator["HYPERPARAMETERS_PAGE"].read_text(encoding="utf-8")
    assert written == generator["hyperparameters_page"]()


@pytest.mark.parametrize("world", WORLDS)
def test_a_worlds_page_opens_with_a_picture_and_the_common_headings(world):
    text = (ROOT / "docs" / f"{world}.md").read_text(encoding="utf-8")
    assert re.search(r"!\[|<img ", text.partition("\n## ")[0])
    assert re.findall(r"^## (.*)", text, re.M)[: len(HEADINGS)] == HEADINGS


def test_the_readmes_example_is_the_quickstart():
    assert code_blocks(PAGES[0])[0] == (ROOT / "examples" / "quickstart.py").read_text()


@pytest.mark.parametrize("page", [*filter(code_blocks, PAGES)], ids=lambda page: page.name)
def test_a_pages_code_runs(page, tmp_path):
    code = "\n".join(code_blocks(page))
    if "stable_baselines3" in code:
        pytest.importorskip("stable_baselines3")
    (tmp_path / "page.py").write_text(code, encoding="utf-8")
    result = python("page.py", cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
