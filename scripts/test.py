"""Install botyard with its extras into .venv, and run the tests. Arguments go to pytest."""

import os
import subprocess
import sys

from workspace import ROOT, TORCH, VENV, prepare_venv

if __name__ == "__main__":
    extras = "cuda,datasets,dev,gui,onnx,ray,server,torchrl,train,video"
    python = prepare_venv(VENV, [TORCH, "-e", f".[{extras}]"])
    # Tests start Python hundreds of times, and under PYTHONDONTWRITEBYTECODE each would parse anew.
    folders = [path.parent for path in ROOT.glob("*/__init__.py")]
    subprocess.call([python, "-m", "compileall", "-qq", *folders, ROOT / "tests" / "support"])
    os.environ.setdefault("NUMBA_OPT", "1")  # compiles sooner, and gives the same episodes
    # The extra worker uses the time in which others wait for servers, browsers and timeouts.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    pytest = [python, "-m", "pytest", "-q", "-n", str(min(cores + 1, 4)), "--dist=loadgroup"]
    sys.exit(subprocess.call([*pytest, *sys.argv[1:]], cwd=ROOT))
