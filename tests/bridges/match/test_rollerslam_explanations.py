"""What players explain, on its way to a viewer."""

import json

import pytest
from matches import Served

from botyard import BotyardError, Explanation
from botyard.bridges.match import explanations


def test_a_huge_explanation_is_cut_to_what_the_server_takes():
    route = [(at % 50, 0.123) for at in range(2000)]
    labels = {(1e9, 0): "far"} | {(at, 1): "\x1b" + "é" * 99 for at in range(300)}
    fields = explanations.to_fields(Explanation("go\n\t\ud800" + "語" * 9000, None, route, labels))
    assert explanations.checked(json.loads(json.dumps(fields))) == fields
    assert fields["text"].startswith("go\n  語")
    assert (fields["route"][1], fields["labels"][0][:2]) == ([1, 0.12], [0, 1])


@pytest.mark.parametrize(
    "value",
    [
        "go",
        {"txt": ""},
        {"text": "\x1b[2J"},
        {"text": "x" * 4000},
        {"route": [1, 2]},
        {"route": [[1e9, 0]]},
        {"labels": [[0, 0, 1]]},
    ],
)
def test_a_bad_explanation_is_refused(value):
    with pytest.raises(BotyardError, match=r"^explanation m"):
        explanations.checked(value)


def test_a_viewer_is_told_of_a_substitutes_broken_explain_and_the_match_goes_on():
    class Agent:
        def act(self, percepts):
            return [0, 0, 0, 0]

        def explain(self):
            return self.plan

    with Served(players=1, policy=Agent) as served:
        viewer = served.greet()
        assert viewer.ask("inspect", seat="red_0")["message"] == "watch before inspecting"
        viewer.send("watch")
        viewer.send("inspect", seat=["red_9"])
        assert "unknown seat" in viewer.error()
        viewer.send("inspect", seat="red_0")
        assert "raised AttributeError" in viewer.receive("explanation")["text"]
