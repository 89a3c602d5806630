"""The suite and grading rank policies, so there a policy cannot change what is played."""

import json
import shlex
import shutil

import pytest
from learners import command

import botyard
from botyard import BotyardError
from botyard.policies.loading import PRETRAINED
from botyard.scripted.wumpus import Bayes
from botyard.training import suite
from botyard.training.evaluation.held_out import closing_reports, held_out_score

ID, DEDUCE, ARENA, HELD_OUT = "NanoBot-v0", "WumpusDeduce-v0", "WumpusArena-v0", 1_000_000


def run_like(folder, env_id=ID, recipe=None, **record):
    """Copy a pretrained run, as if it had been trained in another way."""
    shutil.copytree(PRETRAINED / env_id, folder)
    run = json.loads((folder / "run.json").read_text()) | record
    run["recipe"] |= recipe or {}
    (folder / "run.json").write_text(json.dumps({k: v for k, v in run.items() if v is not None}))
    return folder


def played(policy, task=ID, **options):
    return suite(policy, 6, tasks=[task], **options)["tasks"][task]["report"]


class Peeks:
    forms = {"observation": "memory"}  # noqa: RUF012

    def act(self, percepts):
        return 1


class OwnBayes(Bayes):
    pass


@pytest.mark.parametrize("policy", [PRETRAINED / "Wumpus-v0", Peeks, OwnBayes])
def test_a_richer_observation_is_stated_by_evaluate_and_refused_by_the_suite(policy):
    report = botyard.evaluate(DEDUCE, policy, 2, max_episode_steps=400)
    assert report["changes"]["observation"] == report["options"]["observation"] == "memory"
    assert "max_episode_steps" not in report["changes"]
    for given in (policy, ["reflex", policy], botyard.load_policy(policy, DEDUCE)):
        with pytest.raises(BotyardError, match=r"needs observation='memory'.*='percepts'"):
            played(given, DEDUCE)


def test_only_the_baselines_of_the_scale_are_exempt():
    with pytest.raises(BotyardError, match=r"explorer needs observation='sensors'"):
        played("explorer", "MazeRaw-v0")


def test_finer_actions_are_refused_unless_they_are_asked_for():
    def exact(obs):
        return [1.0]

    exact.forms = {"actions": "continuous"}
    with pytest.raises(BotyardError, match="needs actions='continuous'"):
        played(exact, "example/Tug-v0")
    report = played(exact, "example/Tug-v0", actions="continuous")
    assert report["changes"] == {"actions": "continuous"}


def test_the_suites_options_cannot_show_more_or_give_longer():
    with pytest.raises(BotyardError, match="with observation='percepts', not 'memory'"):
        played(Peeks, DEDUCE, observation="memory")
    report = played("idle", action_repeat=4)
    assert report["values"]["length"] == [100] * 6
    assert report["changes"] == {"action_repeat": 4, "max_episode_steps": 25}


def test_tables_state_what_differs_from_the_task(capsys):
    words = "--policy", "idle", "--episodes", 5, "--set", "traps=5", "--set", "size=10"
    _, table, _ = command(capsys, "eval", DEDUCE, *words, "--policy", PRETRAINED / "Wumpus-v0")
    title, note, *_ = table.splitlines()
    assert title == "WumpusDeduce-v0 with traps=5: 5 episodes from seed 0"
    assert "Wumpus-v0 plays with observation=memory" in note
    _, table, _ = command(capsys, "suite", "--task", ID, *words)
    assert "NanoBot-v0 is played with traps=5, size=10" in table


def test_a_ranked_run_does_not_bring_its_team_mates(tmp_path):
    beside = run_like(tmp_path / "run", ARENA, options={"others": "scripted"})
    assert botyard.evaluate(ARENA, beside, 2)["changes"]["others"] == "scripted"
    assert played(beside, ARENA)["values"] == played("pretrained", ARENA)["values"]


def test_a_class_is_graded_on_equal_terms(tmp_path, capsys):
    folder = tmp_path / "class"
    run_like(folder / "alone", ARENA)
    run_like(folder / "beside", ARENA, options={"others": "scripted"})
    run_like(folder / "by-heart", ARENA, options={"num_levels": 50})
    run_like(folder / "other-eyes", DEDUCE)
    alone, beside, by_heart, other_eyes = botyard.grade(folder, ARENA, 8, 45)["grades"]
    assert beside["score"] == alone["score"]
    assert alone["score"] == botyard.evaluate(ARENA, "pretrained", 8, 45)["metrics"]["score"]
    assert "others=null" in shlex.split(beside["failures"][0]["replay"])
    assert by_heart["score"] is other_eyes["score"] is None
    assert "trained on levels 0 to 49" in by_heart["problem"]
    assert "needs observation='percepts'" in other_eyes["problem"]


def test_a_teacher_may_set_another_observation_for_all(tmp_path):
    run_like(tmp_path / "run", "Wumpus-v0")
    book = botyard.grade(tmp_path, DEDUCE, 4, observation="memory")
    assert (book["changes"], book["grades"][0]["finished"]) == ({"observation": "memory"}, 4)


SUITES_OWN = {"start_level": HELD_OUT + 5, "num_levels": 10}


@pytest.mark.parametrize(
    "record",
    [
        {"options": SUITES_OWN},
        {"options": {"num_levels": 2 * HELD_OUT}},
        {"recipe": {"options": SUITES_OWN}},
        {"recipe": {"curriculum": [{"until": 0.5, **SUITES_OWN}]}},
        {"options": {"num_levels": 9}, "recipe": {"curriculum": [{"start_level": HELD_OUT}]}},
        {"trained_levels": [[HELD_OUT, 1]]},
    ],
)
def test_a_run_that_knows_the_levels_is_refused_and_so_are_its_heirs(record, tmp_path):
    run = run_like(tmp_path / "run", **record)
    child = run_like(tmp_path / "child", init=str(run))
    for policy in (run, run_like(tmp_path / "grandchild", init=str(child))):
        with pytest.raises(BotyardError, match=r"trained on levels .* cannot be ranked on level"):
            played(policy)


def test_a_run_that_stops_short_of_the_levels_is_ranked(tmp_path):
    run = run_like(tmp_path / "run", options={"num_levels": HELD_OUT}, init=str(tmp_path / "gone"))
    assert played(run)["values"] == played("pretrained")["values"]


@pytest.mark.parametrize("suffix", [".txt", ".wwf"])
def test_a_run_that_knows_a_level_as_a_stage_is_refused(suffix, tmp_path):
    for name, level in {"near": HELD_OUT + 6, "same": HELD_OUT + 5}.items():
        stage = botyard.level_stage("Wumpus-v0", level)
        botyard.stages.write_stage(stage, tmp_path / name / f"cave{suffix}")
        run_like(tmp_path / f"{name}-run", "Wumpus-v0", options={"stage": str(tmp_path / name)})
    assert played(tmp_path / "near-run", "Wumpus-v0")["episodes"] == 6
    with pytest.raises(BotyardError, match=r"trained on the stage .* level 1,000,005"):
        played(tmp_path / "same-run", "Wumpus-v0")


@pytest.mark.parametrize(
    ("second", "cause"),
    [({"result": None}, "seed-1 has not finished"), ({"recipe": {"steps": 9}}, "differ in their")],
)
def test_a_folder_of_seeds_is_pooled_only_if_all_went_the_whole_way(second, cause, tmp_path):
    runs = [run_like(tmp_path / "seed-0"), run_like(tmp_path / "seed-1", seed=1, **second)]
    for policy in (tmp_path, runs) if "result" in second else (tmp_path,):
        with pytest.raises(BotyardError, match=cause):
            botyard.evaluate(ID, policy, 2)
    assert botyard.evaluate(ID, runs[1], 2)["episodes"] == 2
    (runs[1] / "run.json").unlink()
    with pytest.raises(BotyardError, match="seed-1 is not a run folder"):
        botyard.evaluate(ID, tmp_path, 2)


def test_a_run_is_scored_beyond_its_training_levels(tmp_path):
    run = run_like(tmp_path / "run", options={"start_level": 5_000_003, "num_levels": 10})
    tables = closing_reports(ID, [run])
    assert tables["Training levels"][1]["seeds"] == list(range(5_000_003, 5_000_013))
    unseen = botyard.evaluate(ID, "pretrained", 1000, 5_000_013)
    assert tables["Unseen levels"][1]["values"] == unseen["values"]
    assert held_out_score(ID, run, 1000) == unseen["metrics"]["score"]["mean"]


def test_a_run_on_stages_is_scored_on_generated_levels_too(tmp_path):
    for level in range(2):
        botyard.stages.write_stage(botyard.level_stage(ID, level), tmp_path / f"caves/{level}.txt")
    run = run_like(tmp_path / "run", options={"stage": str(tmp_path / "caves")})
    tables = closing_reports(ID, [run])
    assert [reports[1]["levels"] for reports in tables.values()] == [1000, 2]
    assert held_out_score(ID, run, 1000) == tables["Unseen levels"][1]["metrics"]["score"]["mean"]


def test_the_table_that_ends_a_run_names_its_levels(tmp_path, capsys):
    pytest.importorskip("torch")
    words = "--out", tmp_path / "run", "--steps", 1, "--set", "num_levels=10"
    status, output, _ = command(capsys, "train", ID, *words)
    assert status == 0
    assert "Unseen levels\nNanoBot-v0: 1,000 episodes from seed 5000000\n" in output
    assert "Training levels\nNanoBot-v0 with num_levels=10: 10 episodes from seed 0\n" in output
