"""The disk cache, tried on a small loop whose kernels lie in three files."""

import subprocess
import sys

import pytest
from driving import python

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
