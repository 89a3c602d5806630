import ast
import graphlib
import re
import tarfile
import zipfile

import pytest
from driving import ROOT, python

import botyard
from botyard import BotyardError
from botyard.registry import TASKS

LAYERS = [
    {"errors", "pickling", "version"},
    {"registry"},
    {"stages", "wording"},
    {"envs"},
    {"scripted", "wumpus", "swarm", "maze", "rollerslam"},
    {"policies", "authoring"},
    {"make"},
    {"training", "bridges"},
    {"classroom", "erebus"},
    {"cli"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
SOURCES = [
    path.relative_to(ROOT)
    for name in RANK
    for path in [*ROOT.glob(f"{name}.py"), *(ROOT / name).rglob("*")]
    if path.is_file() and "__pycache__" not in path.parts
]


def imports_of(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not (node.module or "").startswith("botyard"), f"{path} imports absolutely"
            if node.level:
                base = [*path.parts[: -node.level], *filter(None, (node.module or "").split("."))]
                yield from ([*base, alias.name] for alias in node.names)


def test_imports_point_one_way():
    checked = 0
    for path in (path for path in SOURCES if path.suffix == ".py"):
        layer = path.parts[0].removesuffix(".py")
        for target in imports_of(path):
            checked += 1
            assert target[0] == layer or RANK[target[0]] < RANK[layer], f"{path} imports {target}"
            if layer == target[0] == "envs":
                assert target[1] in ("core", path.parts[1]), f"{path} imports another world"
    assert checked > 100


def test_no_modules_import_each_other_in_a_circle():
    """An import in a function, or for a type checker, counts too."""
    paths = {
        path.with_suffix("").as_posix().removesuffix("/__init__"): path
        for path in SOURCES
        if path.suffix == ".py"
    }

    def module_of(target):
        return "/".join(target) if "/".join(target) in paths else "/".join(target[:-1])

    graph = {name: set(map(module_of, imports_of(path))) for name, path in paths.items()}
    assert set().union(*graph.values()) <= set(paths)
    assert "bridges/erebus/devices/robot" in graph["bridges/erebus/report"]  # for types alone
    graphlib.TopologicalSorter(graph).prepare()  # its error lists the circle


@pytest.mark.parametrize("module", ["botyard", "botyard.cli"])
def test_importing_loads_nothing_heavy(module):
    heavy = {"numba", "llvmlite", "torch", "pygame", "PIL", "matplotlib", "psutil"}
    assert (
        python("-c", f"import sys, {module}; print({heavy} & set(sys.modules))").stdout == "set()\n"
    )


def test_stepping_needs_neither_pygame_nor_torch():
    code = """import sys, botyard; botyard.evaluate('NanoBot-v0', 'scripted', 1)
print({'torch', 'pygame'} & set(sys.modules))"""
    assert python("-c", code).stdout == "set()\n"


@pytest.mark.parametrize("world", ["wumpus", "swarm", "maze", "rollerslam"])
def test_making_an_env_loads_only_its_own_world(world):
    env_id = next(task.id for task in TASKS.values() if f".{world}." in str(task.entry_point))
    code = f"""import sys, botyard, gymnasium
env = gymnasium.make({env_id!r}); env.reset(); env.step(env.action_space.sample())
paths = [name.split(".") for name in sys.modules if name.startswith("botyard.")]
parts = {{path[2] for path in paths if path[1] in ("envs", "scripted") and path[2:]}}
print(parts - {{"core", "baseline"}})"""
    assert python("-c", code).stdout == f"{{{world!r}}}\n"


def test_every_public_name_loads():
    assert all(getattr(botyard, name) for name in botyard.__all__)
    assert not hasattr(botyard, "nothing")


def test_the_changelog_and_the_citation_name_this_release():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert re.search(r"^## (\d\S*)", changelog, re.M)[1] == botyard.__version__
    assert re.search(r"^version: (.*)", citation, re.M)[1] == botyard.__version__


def test_register_refuses_a_bad_or_taken_id():
    with pytest.raises(BotyardError, match="already registered"):
        botyard.register("Wumpus-v0", "tug:TugWorld")
    with pytest.raises(BotyardError, match="must look like"):
        botyard.register("no version", "tug:TugWorld")


def test_the_wheel_and_the_sdist_hold_the_product_and_nothing_else(tmp_path):
    pytest.importorskip("build")
    source, new = tmp_path / "any name", ["envs/new/deep/part.py", "training/runs/new.py"]
    new += ["training/learner/recipes/new.toml", "training/learner/recipes/new/new.toml"]
    folders = ["tests", "docs", "benchmarks", "examples", "scripts", ".venv", "build", "runs"]
    clutter = [f"{folder}/{name}.py" for folder in folders for name in ("test_a", "envs/__init__")]
    product = [*(path.as_posix() for path in SOURCES), "__init__.py", "__main__.py", "py.typed"]
    metadata = ["LICENSE", "MANIFEST.in", "README.md", "pyproject.toml", "setup.cfg"]
    for name in [*product, *metadata, *new, *clutter, "envs/__pycache__/loop.nbc"]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes((ROOT / name).read_bytes() if (ROOT / name).exists() else b"")
    result = python("-m", "build", "--no-isolation", "--outdir", tmp_path, source, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    with zipfile.ZipFile(next(tmp_path.glob(f"botyard-{botyard.__version__}-*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == {f"botyard/{name}" for name in [*product, *new]}
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        held = {item.name.partition("/")[2] for item in sdist if item.isfile()}
    held = {name for name in held if ".egg-info/" not in name}
    assert held == {*product, *new, *metadata, "PKG-INFO"}
