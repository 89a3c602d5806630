import pytest
from driving import ROOT, python

import botyard
from botyard.training.compiling import Job, _run

USE = """if True:
    import gymnasium, botyard, tug
    env = gymnasium.make("example/Tug-v0")
    env.reset()
    env.step(env.action_space.sample())
    print(botyard.evaluate("example/Tug-v0", "heave", 2, opponents="random")["episodes"])
"""


def test_after_the_compile_command_a_first_run_compiles_nothing(tmp_path):
    where = {"cwd": ROOT / "examples", "NUMBA_CACHE_DIR": str(tmp_path)}
    filled = python("-m", "botyard", "compile", "tug:example/Tug-v0", **where)
    assert filled.returncode == 0, filled.stderr
    assert "compiled tug:example/Tug-v0: heave" in filled.stderr
    used = python("-c", USE, **where)
    assert (used.stdout, used.stderr) == ("2\n", "")


def test_an_unknown_id_is_refused_before_anything_is_compiled():
    with pytest.raises(botyard.BotyardError, match="Wumpus-v0"):
        botyard.precompile(["Wumpos-v0"])


def test_a_maze_policy_with_a_dict_observation_is_compiled_too(capsys):
    _run(Job("MazeCamera-v0", "pretrained"))
    assert capsys.readouterr().err == "compiled MazeCamera-v0: pretrained\n"
