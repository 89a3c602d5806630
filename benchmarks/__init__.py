"""Two commands, run from the repository's root: `python -m benchmarks.speed` and `.scores`."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The benchmarks run the tests' oracles and trials at full size, and share code with the scripts.
sys.path += [str(ROOT / "tests" / "support"), str(ROOT / "scripts")]
