"""What setup.cfg asks of the machines that users have. scripts/colab.py does a real install."""

import configparser
import json

import pytest
from driving import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def requirements(sys_platform, platform_machine):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    extras = [text for name, text in setup["options.extras_require"].items() if name != "dev"]
    lines = "\n".join([setup["options"]["install_requires"], *extras]).splitlines()
    machine = {"sys_platform": sys_platform, "platform_machine": platform_machine}
    wanted = map(Requirement, filter(None, lines))
    return [each for each in wanted if not each.marker or each.marker.evaluate(machine)]


def refused(versions, *machine):
    return {
        each.name
        for each in requirements(*machine)
        if each.name in versions and versions[each.name] not in each.specifier
    }


def test_no_requirement_refuses_the_version_that_colab_has():
    lines = (ROOT / "scripts" / "colab.txt").read_text(encoding="utf-8").splitlines()
    pins = [line.split("==") for line in lines if not line.startswith("#")]
    versions = {canonicalize_name(name): version for name, version in pins}
    assert refused(versions, "linux", "x86_64") == set()
    assert refused(versions | {"psutil": "5.0"}, "linux", "x86_64") == {"psutil"}


def test_only_an_intel_mac_is_held_to_the_last_numba_that_has_a_wheel_for_it():
    last, later = {"numba": "0.62.1", "llvmlite": "0.45.1"}, {"numba": "0.63", "llvmlite": "0.46"}
    assert refused(last, "darwin", "x86_64") == set()
    assert refused(later, "darwin", "x86_64") == {"numba", "llvmlite"}
    for machine in ("darwin", "arm64"), ("linux", "x86_64"), ("win32", "AMD64"):
        assert refused(later, *machine) == set()


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_installs_a_wheel_and_never_a_name_from_an_index(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    (line,) = [line for cell in cells for line in cell["source"] if "pip install" in line]
    assert line in cells[1]["source"]
    assert line.split()[-1].startswith('"{wheel}')
