"""The disk cache, tried on a small loop whose kernels lie in three files."""

import errno
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import pytest
from driving import python
from file_systems import NO_FLOCK, failing_flock

from botyard import BotyardError
from botyard.envs.core.jit import bind, cache
from botyard.envs.core.jit.sources import Sources

FILES = {
    "numbers_file.py": "OFFSET = 1\n",
    "inner.py": """
import numbers_file
from botyard.envs.core.jit import kernel

@kernel
def inner(value):
    return 2 * value + numbers_file.OFFSET
""",
    "outer.py": """
from botyard.envs.core.jit import bind, kernel
from inner import inner

@kernel
def loop(scale, value):
    return scale * inner(value)

def run():
    print(bind(loop, 1, 10)())
""",
}
RUN = ("-B", "-c", "import outer; outer.run()")


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def run(project, *arguments, **variables):
    variables = {"NUMBA_CACHE_DIR": str(project / "cache")} | variables
    result = python(*(arguments or RUN), cwd=project, **variables)
    return result.stdout.strip() or result.stderr, "compiling" in result.stderr


def test_a_first_run_says_that_it_compiles_and_a_change_in_any_file_is_noticed(project):
    assert run(project) == ("21", True)
    assert run(project) == ("21", False)
    (project / "inner.py").write_text(FILES["inner.py"].replace("2 *", "3 *"))
    assert run(project) == ("31", True)
    (project / "numbers_file.py").write_text("OFFSET = 2\n")
    assert run(project) == ("32", True)
    assert len(list((project / "cache").rglob("*.nbc"))) == 1  # the stale ones are gone
    assert run(project, NUMBA_CPU_NAME="generic") == ("32", True)


def test_without_a_writable_folder_it_falls_back_to_a_temporary_one(project):
    """Root can write anywhere, so the folders are made to fail instead."""
    code = """if True:
        import sys, outer
        from numba.core import caching
        def refuse_all_but(self):
            if sys.argv[1] not in self.get_cache_path():
                raise PermissionError
            ensure(self)
        ensure = caching._CacheLocator.ensure_cache_path
        caching._CacheLocator.ensure_cache_path = refuse_all_but
        outer.run()
    """
    for allowed, compiles in (("botyard-cache", True), ("botyard-cache", False), ("nowhere", True)):
        assert run(project, "-c", code, allowed, TMPDIR=str(project)) == ("21", compiles)


def test_processes_that_start_at_once_on_a_cold_cache_all_succeed(project, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(project / "cache"))
    command = [sys.executable, *RUN]
    racers = [subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) for _ in range(3)]
    assert [int(racer.communicate()[0]) for racer in racers] == [21] * 3
    assert run(project) == ("21", False)


def test_a_worlds_loops_and_baseline_come_from_the_cache_the_second_time():
    code = "import botyard; print(botyard.evaluate('NanoBot-v0', 'nanobot', 1)['episodes'])"
    python("-c", code)
    result = python("-c", code)
    assert (result.stdout, result.stderr) == ("1\n", "")


def test_a_constant_that_is_set_in_python_is_played_and_leaves_the_cache_true(project):
    code = "import numbers_file, outer; outer.run(); numbers_file.OFFSET = 5; outer.run()"
    assert run(project, "-B", "-c", code)[0].split() == ["21", "25"]
    (project / "numbers_file.py").write_text("OFFSET = 5\n")
    assert run(project) == ("25", False)


HELPER = """
import numba
from numba.extending import overload
from botyard.envs.core.jit import inline_kernel, kernel
OFFSET = 1
"""
BODY = "def inner(value):\n    return 2 * value + OFFSET\n"
HELPERS = {
    "kernel": f"@kernel\n{BODY}",
    "njit": f"@numba.njit\n{BODY}",
    "njit with types": f"@numba.njit('i8(i8)')\n{BODY}",
    "vectorize": f"@numba.vectorize\n{BODY}",
    "overload": "def inner(x): ...\noverload(inner)(lambda x: lambda x: 2 * x + OFFSET)",
}


def module_of(text, name="wave"):
    namespace = {"__name__": name, "__file__": f"/home/{name}.py"}
    exec(f"{HELPER}{text}\n@kernel\ndef loop(_, value):\n    return inner(value)", namespace)
    return namespace


@pytest.mark.parametrize("helper", HELPERS.values(), ids=HELPERS)
def test_an_edit_to_any_helper_is_noticed_even_in_a_file_named_like_one_of_pythons(helper):
    texts = helper, helper, helper.replace("2 *", "3 *")
    first, again, edited = (Sources(module_of(text)["loop"]).fingerprint for text in texts)
    assert first == again != edited


@pytest.mark.parametrize("kind", HELPERS)
def test_a_helper_follows_its_constant_or_is_refused(kind):
    module = module_of(HELPERS[kind], re.sub(r"\W", "_", kind))
    assert bind(module["loop"], 0, 10)() == 21
    module["OFFSET"] = 2
    if kind == "vectorize":
        with pytest.raises(BotyardError, match="inner reads a value that has changed"):
            bind(module["loop"], 0, 10)
    else:
        assert bind(module["loop"], 0, 10)() == 22


def test_another_decorator_is_another_fingerprint():
    modules = (module_of(f"@{decorator}\n{BODY}") for decorator in ("kernel", "inline_kernel"))
    assert len({Sources(module["loop"]).fingerprint for module in modules}) == 2


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 0), ("nbc", 300)])
def test_a_damaged_cache_file_costs_a_recompile(suffix, kept, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    bind(module_of(HELPERS["kernel"])["loop"], 0, 10)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert bind(module_of(HELPERS["kernel"])["loop"], 0, 10)() == 21
    assert file.stat().st_size > kept


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "cache"


def play():
    return bind(module_of(HELPERS["kernel"])["loop"], 0, 10)()


def refuse_names(monkeypatch, is_refused, number):
    def checked(original):
        def opener(path, *arguments, **settings):
            if is_refused(Path(str(path))):
                raise OSError(number, os.strerror(number))
            return original(path, *arguments, **settings)

        return opener

    monkeypatch.setattr("os.open", checked(os.open))
    monkeypatch.setattr("builtins.open", checked(open))


STORE_FOLDER = (
    r"C:\Users\Annemarie Lindqvist\AppData\Local\Packages"
    r"\PythonSoftwareFoundation.Python.3.13_qbz5n2kfra8p0\LocalCache\local-packages"
    r"\Python313\site-packages\botyard\envs\core\jit\__pycache__"
)


@pytest.mark.parametrize("deeper", [0, 5, 40])
def test_code_is_kept_under_the_stores_python_and_elsewhere_if_that_is_deeper_still(
    deeper, cache_folder, monkeypatch
):
    def is_too_long(path):
        length = len(f"{STORE_FOLDER}\\{path.name}") + deeper
        return cache_folder in path.parents and length > 259

    refuse_names(monkeypatch, is_too_long, errno.ENOENT)
    assert play() == 21
    (file,) = cache_folder.parent.rglob("*.nbc")
    assert (cache_folder in file.parents) == (deeper == 0)


def test_no_name_is_longer_than_the_one_that_is_tried(cache_folder, monkeypatch):
    names = []
    refuse_names(monkeypatch, lambda path: names.append(path.name), 0)
    play()
    assert 60 < max(len(name) for name in names if ".nbc" in name) <= cache.LONGEST_NAME


@pytest.mark.parametrize(("part", "cause"), [(".tmp.", "No space left"), ("", "no folder")])
def test_code_that_cannot_be_kept_runs_and_a_warning_says_why(
    part, cause, cache_folder, monkeypatch
):
    def is_full(path):
        return part in path.name and "cache" in str(path)

    refuse_names(monkeypatch, is_full, errno.ENOSPC)
    with pytest.warns(UserWarning, match=f"cannot be kept \\({cause}.* NUMBA_CACHE_DIR"):
        assert play() == 21


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has locks of its own")
@pytest.mark.filterwarnings("error")
def test_code_is_kept_in_a_folder_without_flock(cache_folder, monkeypatch):
    monkeypatch.setattr("fcntl.flock", failing_flock(NO_FLOCK[0]))
    assert play() == 21
    assert len(list(cache_folder.rglob("*.nbc"))) == 1
