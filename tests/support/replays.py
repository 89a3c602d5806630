"""Reading a replay page without a browser."""

import base64
import gzip
import json
import re


def final_metrics(recording):
    """Return the first seat's metrics at the end of each episode, to the page's six digits."""
    steps, log = read_page(recording.html)
    ends = [steps[step] for step, kind, _ in log if kind == "endings"]
    return [{row[0]: float(row[1]) for row in panels["Metrics"][1:]} for panels in ends]


def read_page(html):
    """Return each step's panels by heading, and the log's lines as (step, kind, text)."""
    packed = re.search(r"H4sI[\w+/=]+", html)[0]  # gzip's first bytes, in base 64
    *steps, footer = map(json.loads, gzip.decompress(base64.b64decode(packed)).splitlines())
    return [dict(panels) for _, panels in steps], [*map(tuple, footer["events"])]
