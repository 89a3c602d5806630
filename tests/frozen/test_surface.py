"""A documented program keeps working: a line leaves the snapshot only with an upgrade step."""

import re

from driving import ROOT
from surface import MODULES, lines, stored_lines


def test_nothing_public_has_gone_or_changed():
    assert stored_lines() - lines() == set()


def test_nothing_has_become_public_by_accident():
    assert lines() - stored_lines() == set(), "if it is meant: python tests/support/surface.py"


def test_the_docs_and_examples_import_only_what_is_public():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.py")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    imports = re.findall(r"from (botyard[\w.]*) import (\([^)]*\)|[\w, ]+)", text)
    used = {f"{module}.{name}" for module, names in imports for name in re.findall(r"\w+", names)}
    assert "botyard.authoring.World" in used
    assert used - stored_lines() - {f"botyard{module}" for module in MODULES} == set()
