"""Install a wheel over Colab's versions of our dependencies, in a session that has loaded them.

The notebooks' own cells do the install, and the Wumpus notebook then runs with no restart.
It needs `micromamba` on the path.
"""

import argparse
import importlib
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "python=3.13"
EXTRAS = "datasets,onnx,plot,ray,server,video"
LINES = (ROOT / "scripts" / "colab.txt").read_text(encoding="utf-8").splitlines()
VERSIONS = dict(line.split("==") for line in LINES if not line.startswith("#"))
#: Of those, the modules that we take Colab's kernel to have imported before the first cell.
LOADED = ["chardet", "google.protobuf", "matplotlib", "numpy", "PIL.Image", "psutil", "requests"]


def imitate_colab(folder: Path) -> Path:
    create = ["micromamba", "create", "-yq", "-c", "conda-forge", "-p", folder, PYTHON, "pip"]
    subprocess.run(create, check=True)
    python = folder / "bin" / "python"
    pins = [f"{name}=={version}" for name, version in VERSIONS.items() if name != "torch"]
    subprocess.run([python, "-m", "pip", "install", "-qq", "--no-compile", *pins], check=True)
    return python


def tell_pip_of_torch() -> None:
    """PyPI's build of Colab's torch takes gigabytes, and pip reads only its name and version."""
    record = Path(sysconfig.get_path("purelib"), f"torch-{VERSIONS['torch']}.dist-info")
    record.mkdir()
    (record / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: torch\nVersion: {VERSIONS['torch']}\n"
    )


def installed() -> dict[str, str]:
    importlib.invalidate_caches()
    return {each.name: each.version for each in importlib.metadata.distributions()}


def replaced_by_extras() -> list[str]:
    """The packages that pip would replace for the extras that no notebook installs."""
    (wheel,) = Path().glob("*.whl")
    dry_run = [sys.executable, "-m", "pip", "install", "-qq", "--dry-run", "--report=-"]
    report = json.loads(subprocess.check_output([*dry_run, f"{wheel}[{EXTRAS}]"]))
    names = {each["metadata"]["name"].lower() for each in report["install"]}
    return [name for name in installed() if name.lower() in names - {"botyard"}]


def code_cells(notebook: str) -> list[str]:
    text = (ROOT / "docs" / "notebooks" / f"{notebook}.ipynb").read_text(encoding="utf-8")
    cells = json.loads(text)["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def run_session() -> None:
    """This runs in the imitation, in a folder that holds the wheel."""
    from IPython.core.interactiveshell import InteractiveShell

    tell_pip_of_torch()
    for module in LOADED:
        importlib.import_module(module)
    shell, before = InteractiveShell.instance(), installed()
    install, *lesson = code_cells("wumpus_agent")
    for cell, brings in (install, "botyard"), (code_cells("train_and_compare")[0], "optuna"):
        shell.run_cell(cell).raise_error()
        after = installed()
        changed = {name: after.get(name) for name in before if after.get(name) != before[name]}
        assert not changed, f"the install changed Colab's packages to {changed}"
        assert brings in after, f"the cell did not install {brings}"
    assert not (replaced := replaced_by_extras()), f"an extra would replace {replaced}"
    for cell in lesson:
        if (value := (result := shell.run_cell(cell)).result) is not None:
            assert "text/html" in shell.display_formatter.format(value)[0], cell
        result.raise_error()
    shell.run_cell("botyard.load_policy('pretrained', env).predict(env.reset()[0])").raise_error()
    print(f"All {len(before)} packages were left as they were, and the notebook ran.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel
    with tempfile.TemporaryDirectory() as name:
        python, content = imitate_colab(Path(name, "python")), Path(name, "content")
        content.mkdir()
        shutil.copy(wheel, content)
        session = [python, "-c", "import colab; colab.run_session()"]
        variables = os.environ | {"PYTHONPATH": str(ROOT / "scripts"), "IPYTHONDIR": name}
        result = subprocess.run(session, cwd=content, env=variables, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    print(result.stdout.splitlines()[-1])


if __name__ == "__main__":
    main()
