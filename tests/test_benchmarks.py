"""The two commands of benchmarks/, on a few cheap rows at their small size."""

import shutil

import pytest
from driving import ROOT, python

import botyard


def benchmarks(command, *arguments):
    return python("-m", f"benchmarks.{command}", *arguments, cwd=ROOT)


def rows_of(result):
    assert result.returncode == 0, result.stderr
    lines = [line for line in result.stdout.splitlines() if line.startswith("| `")]
    return [line.strip("| ").split(" | ") for line in lines]


def test_a_row_of_scores_is_what_evaluate_gives_in_the_wumpus_world():
    caves, suite = rows_of(
        benchmarks("scores", "--small", "suite/Wumpus*", "caves/NanoBot-v0/bayes")
    )
    metrics = botyard.evaluate("NanoBot-v0", "bayes", 4)["metrics"]
    low, high = metrics["score"]["ci95"]
    assert caves[:3] == ["`NanoBot-v0`", "`bayes`", f"{metrics['success']['mean']:.3f}"]
    assert caves[4] == f"{metrics['score']['mean']:.0f} ± {(high - low) / 2:.0f}"
    assert suite[0] == "`WumpusDeduce-v1`"
    assert float(suite[-1]) < 0.5  # the score without deduction


def test_a_row_of_speed_gives_the_ratio_of_its_figures_in_the_wumpus_world():
    names = "controls/Wumpus-v0/action_repeat", "threads/Wumpus-v0"
    rows = rows_of(benchmarks("speed", "--small", *names))
    assert [name for name, *_ in rows] == [
        "`Wumpus-v0` × 4, a step with `action_repeat=4`",
        "`Wumpus-v0`, batch of 64",
    ]
    for _, *figures in rows:
        first, second, ratio = (float(text.strip("×").replace(",", "")) for text in figures)
        assert ratio == pytest.approx(first / second, rel=0.1, abs=0.01)


def test_a_row_for_a_gpu_says_what_is_missing():
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    (row,) = rows_of(python("-m", "benchmarks.speed", "gpu/Wumpus-v0", cwd=ROOT, **hidden))
    assert row[1].startswith("not run: device 'cuda' needs an NVIDIA GPU")


def test_a_name_picks_whole_parts_of_the_rows_names():
    assert benchmarks("speed", "--list", "threads/Roller*", "memory/Maze-v0").stdout.split() == [
        "threads/Rollerslam-v0",
        "threads/Rollerslam3v3-v0",
        "memory/Maze-v0/vector",
        "memory/Maze-v0/render",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["thread"], "'thread' names no row"),
        (["threads", "--small", "--write"], "figures at full size"),
        (["threads/Maze-v0", "--write"], "the whole of the table threads"),
    ],
)
def test_a_wrong_name_or_a_partial_table_for_the_manual_is_refused(arguments, message):
    result = benchmarks("speed", "--list", *arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_the_results_pages_are_written_from_an_empty_folder_a_row_at_a_time(tmp_path):
    for page in ("learning.md", "suite.md"):
        shutil.copy(ROOT / "docs" / page, tmp_path)
    names = "learning/NanoBot-v0", "given/NanoBot-v0", "suite/WumpusDeduce-v1"
    rows = rows_of(benchmarks("scores", "--small", "--write", "--docs", tmp_path, *names))
    changed = []
    for page in ("suite.md", "learning.md"):
        old, new = (
            (home / page).read_text("utf-8").splitlines() for home in (ROOT / "docs", tmp_path)
        )
        assert len(new) == len(old)
        changed += [line for line, before in zip(new, old) if line != before]
    assert changed == [f"| {' | '.join(cells)} |" for cells in rows[:2]]
    assert len(rows[1][5].split(", ")) == 3  # a score for each seed
