import re
import runpy
import shutil
from types import SimpleNamespace

import pytest
import typer
from driving import ROOT, python
from surface import MODULES

import botyard
from botyard.cli import app

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
ID_PAGES = sorted(DOCS.glob("envs/*-v*.md"))
WORLDS = sorted(path.parent.name for path in ROOT.glob("envs/*/__init__.py"))
WORLDS.remove("core")
HEADINGS = ["Actions", "Observation", "Reward", "Ending", "Options", "Baselines"]
#: These pages train, or start other programs.
SLOW = ("README", "train", "own-world", "evaluation", "suite", "erebus")
CONTROLLER = "from controller import Robot\n\nRobot().step(32)\n"
AGENT = "class Agent:\n    def act(self, percepts):\n        return 1\n"

page_code = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "page_code.py")))


def text_of(page):
    return page.read_text(encoding="utf-8")


def test_the_generated_pages_match_the_code(tmp_path):
    result = python(ROOT / "scripts" / "reference.py", tmp_path)
    assert result.returncode == 0, result.stderr
    made = {path.relative_to(tmp_path): text_of(path) for path in tmp_path.rglob("*.md")}
    stored = {path.relative_to(DOCS): text_of(path) for path in DOCS.rglob("*.md")}
    generated = {name for name, text in stored.items() if "scripts/reference.py` writes" in text}
    stale = [str(name) for name in generated | set(made) if made.get(name) != stored.get(name)]
    assert stale == [], "run python scripts/reference.py"


def test_an_ids_page_has_its_own_ending_and_no_other_ids():
    lap, match = (text_of(DOCS / f"envs/Rollerslam{name}-v0.md") for name in ("Lap", "3v3"))
    assert "when red takes the ball" in lap
    assert "truncated after 900 steps" in lap
    assert "after 60 seconds. There is no step limit." in match
    assert "when red takes the ball" not in match


@pytest.mark.parametrize("page", ID_PAGES, ids=lambda page: page.stem)
def test_an_ids_page_makes_its_env_and_names_its_spaces(page):
    (block,), names = page_code.blocks(page), {}
    exec(block.code, names)
    env = names["env"]
    assert env.spec.id == f"botyard/{page.stem}"
    action, observation = re.findall(r"^\| \w+ space \| (.*) \|", text_of(page), re.M)
    assert type(env.action_space).__name__ in action
    assert str(env.observation_space.shape or "").strip() in observation


@pytest.mark.parametrize("world", WORLDS)
def test_a_worlds_page_opens_with_a_picture_and_leads_to_its_ids_pages(world):
    text = text_of(DOCS / f"{world}.md")
    assert re.search(r"!\[|<img ", text.partition("\n## ")[0])
    assert "](envs/" in text


@pytest.mark.parametrize("page", ID_PAGES, ids=lambda page: page.stem)
def test_an_ids_page_opens_with_a_picture_and_has_the_common_headings(page):
    assert f"{page.stem}.gif" in text_of(page).partition("\n## ")[0]
    assert re.findall(r"^## (.*)", text_of(page), re.M)[: len(HEADINGS)] == HEADINGS


def test_what_is_public_lists_every_public_module():
    section = text_of(DOCS / "api.md").partition("## What is public")[2].partition("\n## ")[0]
    assert set(re.findall(r"`(botyard[\w.]*)`", section)) == {f"botyard{m}" for m in MODULES}


def supply_files(folder, script):
    """Make the files that a page takes its reader to have."""
    files = {"main.py": CONTROLLER, "fixed.py": CONTROLLER, "submissions/ann.py": AGENT}
    files |= {} if "add_to('agent.py'" in script else {"agent.py": AGENT}
    (folder / "submissions").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    shutil.copytree(ROOT / "examples", folder / "examples")
    if "runs/{id}" in script:
        shutil.copytree(ROOT / "policies/pretrained/NanoBot-v0", folder / "runs/NanoBot-v0")
    for name in re.findall(r"'(?:check|convert)', '(\w+\.(?:txt|wbt))'", script):
        botyard.stages.write_stage(botyard.stages.read_stage("starter"), folder / name)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.ci_only] * page.stem.startswith(SLOW))
        for page in PAGES
        if page not in ID_PAGES and not all(block.excuse for block in page_code.blocks(page))
    ],
)
def test_a_pages_code_runs_and_makes_its_pictures(page, tmp_path):
    script = page_code.script(page, is_small=True)
    if re.search(r"stable_baselines3|train\(|'train'", script):
        pytest.importorskip("stable_baselines3")
    supply_files(tmp_path, script)
    (tmp_path / "page.py").write_text(script, encoding="utf-8")
    result = python("page.py", cwd=tmp_path, MINARI_DATASETS_PATH=str(tmp_path / "datasets"))
    assert result.returncode == 0, result.stderr
    assert [name for name in page_code.pictures(page) if not (tmp_path / name).exists()] == []


def test_a_block_that_cannot_be_run_must_say_so(tmp_path):
    page = tmp_path / "page.md"
    for block in ("```\npip install .\n```", "```sh\nbotyard play Maze-v0\n```", "```c\n;\n```"):
        page.write_text(block)
        with pytest.raises(ValueError, match="not run"):
            page_code.script(page, is_small=True)
        page.write_text(f"<!-- not run: a reason -->\n{block}")
        assert "_page.run" not in page_code.script(page, is_small=True)


def test_commands_that_are_not_run_have_real_arguments():
    blocks = [block for page in PAGES for block in page_code.blocks(page)]
    blocks = [block for block in blocks if block.excuse and block.language == "sh"]
    lines = [words for block in blocks for words in page_code.commands(block) if "botyard" in words]
    assert len(lines) > 10
    root = typer.main.get_command(app)
    for words in lines:
        command, rest = root, words[words.index("botyard") + 1 :]
        rest = rest[: min([rest.index(end) for end in ">&|" if end in rest], default=None)]
        while hasattr(command, "commands"):  # `botyard ros` stands for `botyard ros serve`
            command = command.commands[rest.pop(0) if rest[0] in command.commands else "serve"]
        command.make_context("botyard", rest)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    """The site's build also checks their anchors."""
    links = re.findall(r"\]\((?!http)([^)#]+)", text_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_picture_is_there():
    shown = {
        page.parent / name for page in PAGES for name in re.findall(r'src="(.*?)"', text_of(page))
    }
    assert sorted(path.name for path in shown if not path.exists()) == []
