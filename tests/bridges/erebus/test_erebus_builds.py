"""Which sources and headers a build of C++ takes, and how its flags are quoted."""

import shlex
import subprocess
import tempfile
from pathlib import Path, PureWindowsPath

import pytest
from programs import require

from botyard import BotyardError
from botyard.bridges.erebus.cpp import build
from botyard.bridges.erebus.play import plan_games
from botyard.cli import main


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into the folder `src`, beside which the builds are kept."""
    require("c++")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def write(files):
        for name, text in files.items():
            Path("src", name).parent.mkdir(parents=True, exist_ok=True)
            Path("src", name).write_text(text)

    return write


def status(controller, **options):
    ((job,),) = plan_games([(controller, None)], "generated:1", **options)
    return subprocess.run(job.program.command).returncode


def test_a_header_beside_a_source_is_found_in_angle_brackets(write):
    write({"main.cpp": "#include <search.h>\nint main() { return N; }", "search.h": "#define N 3"})
    assert status("src/main.cpp") == 3
    write({"search.h": "int four();\n#define N four()", "lib/four.h": "#define FOUR 4"})
    write({"lib/four.cpp": "#include <four.h>\nint four() { return FOUR; }"})
    assert status("src") == 4


def test_a_header_named_like_the_systems_does_not_hide_that(write):
    source = '#include <ctime>\n#include "time.h"\nint main() { return N + !std::time(0); }'
    write({"main.cpp": source, "time.h": "#define N 5"})
    assert status("src") == 5


def test_sources_can_be_left_out_of_a_folders_build(write):
    write({"main.cpp": "int main() { return 6; }", "old[1]/tests/a.cpp": "int main() {}"})
    with pytest.raises(BotyardError, match="did not link; if a source is no part of it, --exclude"):
        status("src")
    ways = "a.cpp", "tests", "old[1]/", "old*/*.cpp", "./src/old[1]", Path("src/old[1]").absolute()
    assert [status("src", exclude=[way]) for way in ways] == [6] * len(ways)
    assert status("src", exclude="main.cpp") == 0
    for controller, pattern, message in [
        ("src", "b.cpp", "'b.cpp' fits no source in src"),
        ("src", "*.cpp", "leaves no source"),
        ("src/main.cpp", "a.cpp", "is for a folder"),
    ]:
        with pytest.raises(BotyardError, match=message):
            status(controller, exclude=pattern)


@pytest.mark.parametrize("cxx", ['"{}" -DN=7', "{}"])
def test_on_windows_a_compiler_and_its_flags_may_be_quoted(write, monkeypatch, cxx):
    compiler = Path("Tom's Program Files", "c++").absolute()
    compiler.parent.mkdir()
    compiler.write_text(f'#!/bin/sh\nexec {shlex.quote(str(require("c++")))} "$@"')
    compiler.chmod(0o755)
    write({"main.cpp": "#include <n.h>\nint main() { return N; }", r"a\b c/n.h": "#define N 7"})
    monkeypatch.setattr(build, "IS_WINDOWS", True)
    monkeypatch.setenv("CXX", cxx.format(compiler))
    monkeypatch.setenv("CXXFLAGS", r'-I"a\b c"')
    assert status("src") == 7


@pytest.mark.parametrize(
    ("folder", "printed"),
    [(r"C:\py\include", "-IC:/py/include"), (r"C:\Ann O'Neil\R&D", '"-IC:/Ann O\'Neil/R&D"')],
)
def test_on_windows_the_flags_are_quoted_for_cmd(monkeypatch, capsys, folder, printed):
    monkeypatch.setattr(build, "IS_WINDOWS", True)
    monkeypatch.setattr(build, "INCLUDE", PureWindowsPath(folder))
    with pytest.raises(SystemExit):
        main(["erebus", "flags"])
    assert capsys.readouterr().out == f"{printed}\n"
