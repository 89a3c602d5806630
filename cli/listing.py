"""`botyard list`."""

import json

from ..registry import TASKS, TEXT_TASKS, short_id
from ..stages.catalog import KINDS
from .arguments import AsJson
from .tables import print_table


def run(as_json: AsJson = False) -> None:
    """List the ids, their baselines and the bundled stages."""
    stages = {kind.world: list(kind.bundled()) for kind in KINDS}
    listed = [*TASKS.values(), *TEXT_TASKS.values()]
    if as_json:
        keys = ("id", "summary", "max_episode_steps", "main_metric", "scripted")
        tasks = [
            {key: getattr(task, key) for key in keys} | {"baselines": list(task.baselines)}
            for task in listed
        ]
        print(json.dumps({"tasks": tasks, "stages": stages}))
        return
    rows = [(short_id(t.id), t.summary, ", ".join(t.baselines)) for t in listed]
    print_table("Tasks", ("id", "what it is", "baselines"), rows)
    print()
    rows_of_stages = [(world, ", ".join(names)) for world, names in stages.items()]
    print_table("Bundled stages", ("world", "names"), rows_of_stages)
