"""Install botyard with its extras into .venv, and run the tests. Arguments go to pytest."""

import subprocess
import sys

from workspace import ROOT, TORCH, VENV, prepare_venv

if __name__ == "__main__":
    python = prepare_venv(VENV, [TORCH, "-e", ".[datasets,dev,onnx,ray,server,train,video]"])
    pytest = [python, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses=4", "--dist=loadgroup"]
    sys.exit(subprocess.call([*pytest, *sys.argv[1:]], cwd=ROOT))
