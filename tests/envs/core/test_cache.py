"""The disk cache, tried on a small loop whose kernels lie in three files."""

import re
import subprocess
import sys

import numba
import pytest
from driving import python

from botyard import BotyardError
from botyard.envs.core.jit import bind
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
