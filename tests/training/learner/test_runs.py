import contextlib
import errno
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import learners
import numpy as np
import pytest
import torch
from learners import contents, curve_of

import botyard
from botyard import BotyardError
from botyard.cli.evaluate import with_interval
from botyard.policies.run_folder import read_network, read_run
from botyard.training import train
from botyard.training.evaluation import setup
from botyard.training.learner.base import level_seed
from botyard.training.learner.hardware import Hardware
from botyard.training.runs import api, folders, training
from botyard.training.runs.plan import plan
from botyard.training.runs.training import Training, finish_run

pytestmark = pytest.mark.xdist_group("wumpus")

ID = "NanoBot-v0"
#: Four rollouts.
SMALL = {"steps": 2048, "seats": 32, "rollout_steps": 16, "layers": (16,), "curriculum": []}
FILES = {"run.json", "policy.npz", "checkpoint.npz", "curve.csv", "curve.png", "play.gif"}


def begin(folder, env_id=ID, options=None, seed=0, **changes):
    return folders.begin(folder, [plan(env_id, seed, options, SMALL | changes)])[0]


def command(capsys, *words):
    return learners.command(capsys, "train", *words)


def interrupt_at(steps):
    def report(point):
        if point["steps"] >= steps:
            raise KeyboardInterrupt

    return report


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "nanobot"
    return train(ID, folder, steps=250_000)


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """A run that got Ctrl-C after two of its four rollouts."""
    folder = begin(tmp_path_factory.mktemp("runs") / "stopped")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        with pytest.raises(KeyboardInterrupt):
            finish_run(folder, interrupt_at(1024))
    return folder


@pytest.fixture
def half(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "half")


def test_a_short_run_learns_and_fills_its_folder(run):
    trained, random = (botyard.evaluate(ID, p, 300)["metrics"]["success"] for p in (run, "random"))
    assert trained["ci95"][0] > random["ci95"][1]
    assert {path.name for path in run.iterdir()} == FILES | {"tensorboard"}
    record = json.loads((run / "run.json").read_text())
    assert (record["version"], record["env"], record["seed"]) == (3, "botyard/NanoBot-v0", 0)
    assert 210_000 < record["result"]["steps"] == int(curve_of(run)[-1]["steps"]) <= 250_000


def test_the_curve_ends_on_the_score_of_unseen_levels_beside_the_baselines(run):
    scored = [point for point in curve_of(run) if point["held_out/policy"]]
    scripted, ours = (
        botyard.evaluate(ID, policy, setup.quick_episodes(ID, {}), 5_000_000)["metrics"]["score"][
            "mean"
        ]
        for policy in ("scripted", run)
    )
    assert 2 <= len(scored) <= 20
    assert scored[-1] == curve_of(run)[-1]
    assert float(scored[-1]["held_out/policy"]) == pytest.approx(ours, rel=1e-5)
    lines = Training(run, Hardware()).curve._figure().axes[0].lines
    drawn = {line.get_label(): line.get_ydata()[-1] for line in lines}
    assert (drawn["held-out levels"], drawn["scripted"]) == pytest.approx((ours, scripted))


def test_several_seeds_end_with_their_pooled_figure(tmp_path, capsys):
    words = "--steps=1024", "--seed=1", "--seed=2", "--hp=seats=32", "--hp=curriculum=[]"
    status, output, _ = command(capsys, ID, "--out", tmp_path, *words)
    report = botyard.evaluate(ID, tmp_path, setup.quick_episodes(ID, {}), 5_000_000)
    first, second = (each["metrics"]["score"]["mean"] for each in report["runs"])
    assert (status, "(2 runs)" in output) == (0, True)
    assert with_interval(report["metrics"]["score"]) in output
    assert f"score of each run: {first:.4g}, {second:.4g}" in output


def test_a_run_is_never_overwritten(run, capsys):
    before = contents(run)
    status, _, errors = command(capsys, ID, "--out", run)
    assert (status, errors.count("\n")) == (2, 1)
    assert "already exists" in errors
    assert command(capsys, ID, "--out", run, "--resume")[0] == 0
    assert contents(run) == before


def test_a_seed_fixes_a_run_and_resuming_keeps_what_was_learnt(half, tmp_path):
    twin = Training(begin(tmp_path / "twin"), Hardware())
    twin.learner.next_point(), twin.learner.next_point()
    resumed = Training(half, Hardware()).learner.snapshot()
    assert resumed["counters"][0] == 1024
    for name, array in twin.learner.snapshot().items():
        assert name == "counters" or np.allclose(resumed[name], array, atol=1e-5), name


def test_a_resumed_run_has_each_point_once_in_its_table_and_for_tensorboard(half):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    first = curve_of(half)
    assert finish_run(half)["steps"] == 2048
    assert curve_of(half)[:2] == first
    events = EventAccumulator(str(half / "tensorboard")).Reload().Scalars("train/value_loss")
    assert [event.step for event in events] == [512, 1024, 1536, 2048]
    losses = [float(point["train/value_loss"]) for point in curve_of(half)]
    assert [event.value for event in events] == pytest.approx(losses, rel=1e-4)


def test_a_killed_command_resumes(tmp_path, capsys):
    code = f"""from botyard.training.runs.training import Training
from botyard.cli import main; import time
save = Training.save
Training.save = lambda self: (save(self), time.sleep(600))
main(["train", {ID!r}, "--steps=20000", "--hp=seats=512", "--hp=rollout_steps=16",
      "--out", {str(tmp_path)!r}])"""
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while process.poll() is None and not (tmp_path / "checkpoint.npz").exists():
            time.sleep(0.01)
        process.kill()
    (tmp_path / ".0123456789ab.partial.npz").write_text("cut short")
    assert command(capsys, ID, "--out", tmp_path, "--steps", 20000, "--resume")[0] == 0
    assert [point["steps"] for point in curve_of(tmp_path)] == ["8192", "16384"]
    assert {path.name for path in tmp_path.iterdir()} == FILES | {"tensorboard"}


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_in_mid_write_spoils_nothing(half, capsys, monkeypatch, failure):
    def write_a_little(path, **arrays):
        path.write_bytes(b"PK")
        raise failure

    before = contents(half)
    monkeypatch.setattr(np, "savez", write_a_little)
    status, _, errors = command(capsys, ID, "--out", half, "--resume")
    expected = (2, "No space left") if isinstance(failure, OSError) else (130, "--resume")
    assert status == expected[0]
    assert expected[1] in errors
    assert contents(half) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["Wumpus-v0"], "begun with id"),
        ([ID, "--seed", 1], "begun with seeds [0]"),
        ([ID, "--steps", 9], "begun with steps 2048"),
        ([ID, "--set", "traps=1"], "begun with traps None"),
        ([ID, "--imitate", "scripted"], "begun with imitate None"),
        ([ID, "--hp", "layers=[8]"], "begun with layers [16]"),
        ([ID, "--algo", "sb3-ppo"], "begun with algo 'ppo'"),
    ],
)
def test_resuming_with_other_settings_is_refused(half, capsys, words, cause):
    status, _, errors = command(capsys, *words, "--out", half, "--resume")
    assert status == 2
    assert cause in errors


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--resume"], "not a run folder"),
        (["--steps", 0], "steps must be"),
        (["--seed", -1], "seed must be"),
        (["--seed", 1, "--seed", 1], "given twice"),
        (["--self-play"], "needs two sides"),
        (["--imitate", "bays"], "did you mean 'bayes'"),
        (["--imitate", "builtins:len"], "the policy builtins:len must map one observation"),
        (["--imitate", ""], "unknown policy ''"),
        (["--set", "trap=1"], "did you mean 'traps'"),
        (["--workers", 0], "workers must be"),
        (["--threads", 0], "threads must be"),
        (["--device", "gpu"], "torch cannot use device 'gpu'"),
        (["--seconds", "nan"], "seconds must be"),
        (["--hp", "entropi=0"], "did you mean 'entropy'"),
        (["--hp", "entropy"], "--hp takes KEY=VALUE"),
        (["--hp", "steps=9", "--steps", 9], "given twice"),
        (["--hp", "filters=[8]"], "filters are for pictures"),
        (["--hp", 'options={"action_repeat": 3}'], "the same in training and in play"),
        (["--hp", "imitation_share=0.9"], "no effect without a policy"),
        (["--hp", "choices=[[1]]"], "two values or more"),
        (["--hp", "seats=1e12"], "a rollout of so many seats"),
        (["--set", "steps=9"], "not an option of a task"),
        (["--init", "nowhere"], "not a run folder"),
        (["--algo", "sb3-ppo", "--imitate", "scripted"], "not of sb3-ppo"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_folder(tmp_path, capsys, words, cause):
    status, _, errors = command(capsys, ID, "--out", tmp_path / "run", *words)
    assert (status, errors.count("\n")) == (2, 1)
    assert cause in errors
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("module", ["torch", "matplotlib", "tensorboard", "sb3_contrib"])
def test_a_missing_extra_is_named(tmp_path, capsys, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, errors = command(capsys, ID, "--out", tmp_path / "run", "--algo", "sb3-ppo")
    assert (status, errors.count("\n")) == (2, 1)
    assert 'pip install "botyard[train]"' in errors


def test_a_damaged_checkpoint_is_one_line_and_is_left_as_it_is(half, capsys):
    path = half / "checkpoint.npz"
    whole, arrays = path.read_bytes(), dict(np.load(path))
    changes = [{"counters": np.array([n, 0, 0])} for n in (-512, 0.5, 2560, np.nan)]
    changes += [{"actor.bias": np.zeros(1)}, {"curve": np.zeros(3)}, {"actor.bias": np.array("x")}]
    spoilers = [lambda change=change: np.savez(path, **arrays | change) for change in changes]
    cuts = (b"", whole[:-99], whole[:900] + b"\1" * 50 + whole[950:])
    spoilers += [lambda data=data: path.write_bytes(data) for data in cuts]
    for spoil in spoilers:
        spoil()
        before = contents(half)
        status, _, errors = command(capsys, ID, "--out", half, "--resume")
        assert (status, errors.count("\n")) == (2, 1)
        assert "checkpoint.npz: the checkpoint is missing or damaged" in errors
        assert contents(half) == before


def test_several_seeds_get_a_folder_each_and_resume_together(tmp_path, capsys):
    runs = folders.begin(tmp_path, [plan(ID, seed, {}, SMALL) for seed in (3, 10)])
    assert runs == [tmp_path / "seed-3", tmp_path / "seed-10"]
    status, output, _ = command(capsys, ID, "--out", tmp_path, "--resume")
    assert (status, output.count("is finished")) == (0, 2)
    assert (
        read_network(runs[0]).layers[0].bias.tolist()
        != read_network(runs[1]).layers[0].bias.tolist()
    )
    with pytest.raises(BotyardError, match=r"a run for each seed; name one, as .*seed-10$"):
        botyard.load_policy(tmp_path, ID)


def test_workers_train_the_same_weights_as_one_process(tmp_path, capsys):
    for name in ("here", "workers"):
        folders.begin(tmp_path / name, [plan(ID, seed, {}, SMALL) for seed in (0, 1)])
    assert command(capsys, ID, "--out", tmp_path / "here", "--resume")[0] == 0
    assert command(capsys, ID, "--out", tmp_path / "workers", "--resume", "--workers", 2)[0] == 0
    for seed in ("seed-0", "seed-1"):
        here, there = (
            dict(np.load(tmp_path / n / seed / "policy.npz")) for n in ("here", "workers")
        )
        np.testing.assert_equal(here, there)


def test_training_seeds_lie_far_from_each_other_and_from_evaluation():
    seeds = np.sort([level_seed(seed, steps) for seed in range(100) for steps in (0, 8192)])
    assert seeds[0] > 2**32
    assert np.diff(seeds).min() > 2**32


def test_a_run_that_played_one_seat_is_evaluated_in_one_seat(tmp_path):
    folder = begin(tmp_path, "WumpusArena-v0", {"others": "nanobot", "max_episode_steps": 30})
    finish_run(folder)
    recalled, told, alone = (
        botyard.evaluate("WumpusArena-v0", folder, 20, **options)
        for options in ({}, {"others": "nanobot"}, {"others": None})
    )
    assert recalled == told
    assert recalled["metrics"] != alone["metrics"]


def test_an_unfinished_run_plays_but_not_in_another_world(half):
    assert botyard.evaluate(ID, half, 2)["episodes"] == 2
    with pytest.raises(BotyardError, match="a different world"):
        botyard.load_policy(half, "Tug-v0")


def test_a_run_finds_its_files_from_any_folder(half, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    botyard.stages.write_stage(botyard.stages.read_stage("duel"), "cave.txt")
    Path("random").mkdir()  # a policy's name wins over it
    arena, options = "WumpusArena-v0", {"stage": "cave.txt", "others": "half"}
    options |= {"opponents": "random", "max_episode_steps": 5}
    folder = begin(tmp_path / "run", arena, options, imitate="half")
    assert folders.find_resumable(folder, arena, options, {"imitate": "./half"}) == [folder]
    monkeypatch.chdir("random")
    finish_run(folder)
    assert json.loads((folder / "run.json").read_text())["options"]["opponents"] == "random"
    shutil.rmtree(half)
    copy = folder.resolve() / "inputs" / "others"
    assert botyard.evaluate(arena, folder, 2)["options"]["others"] == str(copy)
    shutil.rmtree(copy)
    with pytest.raises(BotyardError, match=r"so set the option others: .*: no such run folder"):
        botyard.evaluate(arena, folder, 2)


@pytest.mark.parametrize("stage", ["caves/a.txt", "caves", ["caves/a.txt", "textbook"]], ids=str)
def test_a_run_keeps_its_stages_when_they_change_and_it_moves(stage, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cave = botyard.stages.parse_cave("> . . .\n. . . .\n. . . G\n. P . W")
    botyard.stages.write_stage(cave, "caves/a.txt")
    moved = begin(tmp_path / "run", options={"stage": stage}).rename(tmp_path / "moved")
    assert folders.find_resumable(moved, ID, {"stage": stage}, {}) == [moved]
    Path("caves/a.txt").write_text("> G\n. .")
    with pytest.raises(BotyardError, match="was begun with stage"):
        folders.find_resumable(moved, ID, {"stage": stage}, {})
    shutil.rmtree("caves")
    kept = np.ravel(Training(moved, Hardware()).learner.env.options["stage"]).tolist()
    assert botyard.stages.read_stage(kept[0]) == cave
    assert kept[1:] == ["textbook"] * isinstance(stage, list)


def test_a_run_is_trained_by_one_process_at_a_time(half, capsys):
    refusals = []

    def resume_meanwhile(point):
        refusals.append(command(capsys, ID, "--out", half, "--resume"))

    assert finish_run(half, resume_meanwhile)["steps"] == 2048
    assert [(status, "another process" in errors) for status, _, errors in refusals] == [
        (2, True)
    ] * 2


@pytest.mark.parametrize("policy", ["planted:act", "planted.py", "planted.zip"])
@pytest.mark.parametrize("place", ["options.others", "options.opponents", "recipe.imitate"])
def test_a_record_runs_no_code_that_the_user_has_not_named(
    place, policy, half, capsys, monkeypatch
):
    monkeypatch.chdir(half)
    monkeypatch.syspath_prepend(half)
    Path("planted.py").write_text("raise SystemExit('it ran')")
    record, (table, key) = json.loads(Path("run.json").read_text()), place.split(".")
    record[table][key] = policy
    Path("run.json").write_text(json.dumps(record))
    status, _, errors = command(capsys, ID, "--out", half, "--resume")
    assert (status, "loading that runs code" in errors) == (2, True)
    if key == "others":
        with pytest.raises(BotyardError, match="loading that runs code"):
            botyard.evaluate(ID, half, 1)
        assert botyard.evaluate(ID, half, 1, others=None)["episodes"] == 1
    if ":" in policy:
        given = ({key: policy}, {}) if table == "options" else ({}, {key: policy})
        assert folders.find_resumable(half, ID, *given) == [half]


def test_a_record_cannot_name_a_module_in_its_id(half):
    record = half / "run.json"
    record.write_text(record.read_text().replace("botyard/", "planted:"))
    with pytest.raises(BotyardError, match="without a module's name"):
        finish_run(half)


def test_a_run_folder_may_be_named_from_the_home_folder(half, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(half.parent))
    assert botyard.load_policy("~/half", ID).name == str(half)


def test_a_run_that_cannot_be_played_says_why(tmp_path):
    with pytest.raises(BotyardError, match="has not reached a checkpoint"):
        botyard.load_policy(begin(tmp_path), ID)
    record = tmp_path / "run.json"
    record.write_text(record.read_text().replace(ID, "Lost-v0"))
    with pytest.raises(BotyardError, match="trained on 'botyard/Lost-v0', which is not registered"):
        botyard.load_policy(tmp_path, ID)


def test_a_worker_imports_the_module_of_the_id(run, tmp_path, capsys, monkeypatch):
    def map_in_a_new_process(function, jobs):
        del sys.modules["own_tasks"]
        function(*jobs)
        sys.exit(0 if sys.modules.pop("own_tasks", None) else 1)

    (tmp_path / "own_tasks.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    pool = SimpleNamespace(map=map_in_a_new_process)
    monkeypatch.setattr(api, "worker_pool", lambda *_: contextlib.nullcontext(pool))
    assert command(capsys, f"own_tasks:{ID}", "--out", run, "--resume", "--workers", 1)[0] == 0


def test_seconds_end_a_run_and_it_records_what_made_it(tmp_path):
    threads, generator = torch.get_num_threads(), torch.get_rng_state()
    hp = {name: value for name, value in SMALL.items() if name != "steps"}
    assert train(ID, tmp_path, seconds=0.2, hp=hp, threads=2, traps=np.int64(1)) == tmp_path
    seconds = [float(point["seconds"]) for point in curve_of(tmp_path)]
    assert [spent >= 0.2 for spent in seconds] == [False] * (len(seconds) - 1) + [True]
    record = read_run(tmp_path)
    (versions,) = record["versions"]
    assert (versions["torch"], versions["botyard"]) == (torch.__version__, botyard.__version__)
    assert (record["options"], record["result"]["hardware"]["threads"]) == ({"traps": 1}, 2)
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), generator)


def test_a_finished_run_is_extended_in_its_last_phase(tmp_path, capsys):
    lessons = [{"until": 0.5, "traps": 0}]
    finish_run(begin(tmp_path, imitate="scripted", imitation_share=0.5, curriculum=lessons))
    first, before = curve_of(tmp_path), contents(tmp_path)
    for words, cause in (([1024], "give a larger total"), ([9999, "--set", "traps=1"], "traps")):
        status, _, errors = command(capsys, ID, "--out", tmp_path, "--resume", "--steps", *words)
        assert (status, cause in errors, contents(tmp_path)) == (2, True, before)
    assert command(capsys, ID, "--out", tmp_path, "--resume", "--steps", 8192)[0] == 0
    curve = curve_of(tmp_path)
    assert (curve[:4], read_run(tmp_path)["result"]["steps"]) == (first, 8192)
    assert [bool(point["train/imitation_loss"]) for point in curve] == [True] * 2 + [False] * 14
    schedule = Training(tmp_path, Hardware()).learner.schedule
    schedule.steps = 2048
    assert (schedule.phase.lesson, schedule.learning_rate) == (
        1,
        0.75 * schedule.recipe.learning_rate,
    )


@pytest.mark.parametrize("source", ["half", "pretrained"])
def test_init_takes_the_network_of_another_run_and_then_needs_it_no_more(source, half, tmp_path):
    init = half if source == "half" else source
    hp, new = {"learning_rate": 0, "seats": 32}, tmp_path / "new"
    folder = half if source == "half" else botyard.policies.loading.PRETRAINED / ID
    layers, critic = (
        read_network(folder).layers,
        np.load(half / "checkpoint.npz")["critic.2.weight"],
    )

    def remove_the_source(*_):
        shutil.rmtree(half)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(
            "Wumpus-v0" if source == "half" else ID,
            new,
            init=init,
            steps=2048,
            hp=hp,
            report=remove_the_source,
        )
    finish_run(new)
    np.testing.assert_equal(read_network(new).layers, layers)
    has_critic = np.array_equal(np.load(new / "checkpoint.npz")["critic.2.weight"], critic)
    assert (has_critic, read_run(new)["recipe"]["curriculum"]) == (source == "half", [])


def test_init_takes_over_the_forms_and_repeats_and_skips_the_first_exploring(tmp_path):
    options = {"observation": "percepts", "action_repeat": 2}
    finish_run(begin(tmp_path, options=options | {"traps": 1}))
    run = plan(ID, init=str(tmp_path))
    assert (run["options"], run["policy"]["features"], run["recipe"]["entropy"]) == (
        {"observation": "percepts"},
        "percepts",
        0,
    )
    assert run["policy"]["action_repeat"] == 2


def test_init_with_other_layers_is_refused(half, tmp_path):
    with pytest.raises(
        BotyardError, match=r"cannot start from .*relu \(16, 424\).*relu \(8, 424\)"
    ):
        train(ID, tmp_path / "new", init=half, hp={"layers": [8]})
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("algo", ["ppo", "sb3-ppo"])
def test_a_run_whose_loss_turns_nan_stops_and_keeps_its_last_checkpoint(
    algo, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    folders.begin(tmp_path, [plan(ID, 0, {}, SMALL, algo)])
    run, kept = Training(tmp_path, Hardware()), {}

    def spoil_the_rewards(point):
        if point["steps"] == 1024:
            kept.update(contents(tmp_path))
            object.__setattr__(run.learner.recipe, "reward_scale", np.nan)

    with pytest.raises(
        BotyardError, match=r"diverged by step 1,536: its \w+ is nan.* of step 1,024"
    ):
        run.finish(spoil_the_rewards)
    assert contents(tmp_path) == kept
    assert finish_run(tmp_path)["steps"] == 2048


def test_weights_too_large_to_store_stop_a_run(tmp_path, capsys):
    hp = ["learning_rate=1e9", "seats=32", "minibatch=9999", "epochs=1"]
    status, _, errors = command(capsys, ID, "--out", tmp_path, *(f"--hp={pair}" for pair in hp))
    assert (status, "its weights have overflowed" in errors) == (2, True)
