"""Reading a replay page without a browser."""

import base64
import gzip
import json
import re


def final_metrics(recording):
    """Return the first seat's metrics at the end of each episode, to the page's six digits."""
    packed = re.search(r"H4sI[\w+/=]+", recording.html)[0]  # gzip's first bytes, in base 64
    *steps, footer = map(json.loads, gzip.decompress(base64.b64decode(packed)).splitlines())
    ends = [dict(steps[step][1]) for step, kind, _ in footer["events"] if kind == "endings"]
    return [{row[0]: float(row[1]) for row in panels["Metrics"][1:]} for panels in ends]
