import json
import shlex
import sys

import pytest
from PIL import Image

from botyard.cli import main
from botyard.make import make_world
from botyard.registry import TASKS
from botyard.wording import with_interval


@pytest.fixture
def botyard(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(command, status=0):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command))
        output = capsys.readouterr()
        assert stop.value.code == status, output.err
        return output.err if status else output.out

    return run


def test_list_names_every_id_baseline_and_stage(botyard):
    listing = json.loads(botyard("list --json"))
    assert [task["id"] for task in listing["tasks"]] == [*TASKS, "botyard/WumpusText-v0"]
    assert "textbook" in listing["stages"]["wumpus"]
    assert all(word in botyard("list") for word in ("NanoBot-v0", "wumpus-hunt", "textbook"))


def test_eval_prints_a_line_of_json_per_policy_or_a_table(botyard):
    command = "eval NanoBot-v0 --policy nanobot --policy random --episodes 9 --seed 4 --set size=5"
    first, second = map(json.loads, botyard(f"{command} --json").splitlines())
    assert set(first) == {
        *("env", "policy", "episodes", "seed", "deterministic", "options"),
        *("levels", "changes", "metrics", "seeds", "values"),
    }
    assert (first["policy"], second["policy"], first["options"]) == (
        "nanobot",
        "random",
        {"size": 5},
    )
    assert f"{first['metrics']['success']['mean']:.3f} [" in botyard(command)


def test_eval_marks_the_differences_that_are_clear(botyard):
    table = botyard("eval NanoBot-v0 --policy idle --policy nanobot --episodes 30")
    success, death = table.partition("Lead over idle")[2].splitlines()[5:7]
    assert success.split()[::4] == ["success", "*"]
    assert death.split() == ["death", "+0.000", "[-0.114,", "+0.114]"]  # Wilson's, for 0 of 30


def test_a_round_robin_plays_each_policy_against_each(botyard):
    command = "eval example/Tug-v0 --policy heave --policy idle --round-robin --episodes 4"
    lines = map(json.loads, botyard(f"{command} --json").splitlines())
    lead = {(r["policy"], r["options"]["opponents"]): r["metrics"]["return"]["mean"] for r in lines}
    assert lead["heave", "idle"] > 0.1 > abs(lead["idle", "idle"])
    assert lead["idle", "heave"] < -0.1 < -abs(lead["heave", "heave"])
    heave, idle = (row.split() for row in botyard(command).splitlines()[-2:])
    assert (heave[0], heave[4]) == ("heave", f"{lead['heave', 'idle']:.3f}")
    assert (idle[0], idle[1]) == ("idle", f"{lead['idle', 'heave']:.3f}")
    assert "two sides" in botyard("eval NanoBot-v0 --round-robin", status=2)
    assert "leave out" in botyard(f"{command} --set opponents=idle", status=2)


def test_every_id_is_evaluated_recorded_and_timed(botyard, env_id, tmp_path):
    short = "--set max_episode_steps=3"
    assert json.loads(botyard(f"eval {env_id} --episodes 2 {short} --json"))["env"] == env_id
    fps = make_world(env_id).render_fps
    stride = round(fps / 20) if fps > 50 else 1  # a world too fast for a GIF is shown at about 20
    botyard(f"record {env_id} --policy idle --set max_episode_steps={3 * stride} --out film.gif")
    with Image.open(tmp_path / "film.gif") as gif:
        assert gif.n_frames == 4
    lines = botyard(f"bench {env_id} --envs 2 --seconds 0.01 --json").splitlines()
    assert [json.loads(line)["env_steps_per_s"] > 0 for line in lines] == [True] * 5


@pytest.mark.parametrize("name", ["a.gif", "a.png"])
def test_record_draws_the_reasoning_and_overwrites_only_when_asked(botyard, tmp_path, name):
    botyard(f"record NanoBot-v0 --policy nanobot --out {name}")
    plain = (tmp_path / name).read_bytes()
    command = f"record NanoBot-v0 --policy nanobot --reasoning --out {name}"
    assert "already exists" in botyard(command, status=2)
    assert (tmp_path / name).read_bytes() == plain
    botyard(f"{command} --overwrite")
    assert (tmp_path / name).read_bytes() != plain


def test_record_writes_an_mp4_with_every_frame(botyard, tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    botyard("record NanoBot-v0 --policy idle --set max_episode_steps=6 --out=-a:b.MP4")
    assert ffmpeg.count_frames_and_secs(tmp_path / "-a:b.MP4")[0] == 7


def test_stage_checks_shows_and_converts(botyard):
    botyard("stage convert textbook '[red] cave.wwf'")
    assert "[red] cave.wwf: a cave of 4 rows" in botyard("stage check '[red] cave.wwf'")
    assert botyard("stage show '[red] cave.wwf'") == ". . . P\nW G P .\n. . . .\n> . P .\n"
    played = botyard("eval WumpusTextbook-v0 --episodes 1 --set 'stage=[red] cave.wwf' --json")
    assert json.loads(played)["metrics"]["success"]["mean"] == 1


def test_train_writes_a_run_that_eval_reads(botyard):
    pytest.importorskip("stable_baselines3")
    botyard("train WumpusArena-v0 --out [b]run --steps 600 --set max_episode_steps=5")
    assert "[b]run" in botyard("eval WumpusArena-v0 --policy [b]run --episodes 2")


def test_a_missing_extra_gets_its_pip_line(botyard, monkeypatch, tmp_path):
    for module in ("torch", "imageio_ffmpeg"):
        monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install "botyard[train]"' in botyard("train NanoBot-v0 --out run", status=2)
    assert 'pip install "botyard[video]"' in botyard("record NanoBot-v0 --out a.mp4", status=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eval Nanobot-v1", "did you mean 'NanoBot-v0'"),
        ("eval NanoBot-v0 --set size", "KEY=VALUE"),
        ("eval NanoBot-v0 --set sise=3", "did you mean 'size'"),
        ("eval NanoBot-v0 --set size=big", "not 'big'"),
        ("eval NanoBot-v0 --set traps=99", "do not fit"),
        ("eval NanoBot-v0 --set seed=1", "--set does not take it"),
        ("eval NanoBot-v0 --set stage=gone.txt", "gone.txt: no such file"),
        ("eval NanoBot-v0 --policy nanobot --policy nobody", "unknown policy 'nobody'"),
        ("eval NanoBot-v0 --episodes 0", "episodes must be"),
        ("eval NanoBot-v0 --episodes many", "--episodes"),
        ("eval NanoBot-v0 --seed -1", "seed must be"),
        ("eval NanoBot-v0 --polcy x", "--policy"),
        ("eval", "Missing argument"),
        ("record NanoBot-v0 --out a.avi", "unknown suffix '.avi'"),
        (
            "record NanoBot-v0 --out a.gif --policy idle --reasoning",
            "the policy idle has no reasoning",
        ),
        ("train NanoBot-v0 --out run --steps 0", "steps must be"),
        ("bench NanoBot-v0 --api quick", "unknown api"),
        ("bench NanoBot-v0 --seconds nan", "--seconds must be"),
        ("stage check textbok", "did you mean 'textbook'"),
        ("stage convert guarded a.wwf", "is square"),
        ("fly", "No such command"),
    ],
)
def test_a_mistake_is_one_line_and_status_two(botyard, command, cause, tmp_path):
    (line,) = botyard(command, status=2).splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_a_bound_that_rounds_to_zero_has_no_minus_sign():
    assert with_interval({"mean": 0.0001, "ci95": [-0.0001, 0.0003]}) == "0.000 [0.000, 0.000]"
