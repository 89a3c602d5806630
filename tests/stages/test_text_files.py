import pytest

from botyard.errors import BotyardError
from botyard.stages.files import read_text

GRID = "> . W\n. P G\n"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def read(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    return read_text(tmp_path / "a.txt")


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("comment", ["plain", "Größe – 5 €", "пещера", "洞窟", "🙂"])
def test_unicode_is_read_in_every_encoding(tmp_path, encoding, comment):
    text = f"# {comment}\n{GRID}"
    assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize("comment", ["é", "Größe – 5 €", "l’été"])
def test_windows_1252_is_read(tmp_path, comment):
    text = f"# {comment}\n{GRID}"
    assert read(tmp_path, text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "text",
    ["", "|\n", "é", "# coding: cp1252\n# é\n", "# +AOk- ~{ab~}\n", GRID * 50_000 + "é"],
    ids=lambda text: ascii(text[-20:]),
)
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, text):
    assert read(tmp_path, text.encode()) == text


def test_text_that_is_cut_in_mid_character_is_refused(tmp_path):
    with pytest.raises(BotyardError, match=r"a\.txt: damaged"):
        read(tmp_path, GRID.encode("utf-16")[:-1])
