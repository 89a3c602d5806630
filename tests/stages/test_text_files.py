import random

import pytest
from file_systems import hold_open

from botyard.errors import BotyardError
from botyard.stages.files import new_file, read_text

GRID = "> . W\n. P G\n"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]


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


def test_no_mix_of_characters_changes_how_a_file_is_read(tmp_path):
    rng, western = random.Random(0), "äßÄÖéñÃÂ©°²€–“… ab1"
    for _ in range(200):
        encoding = rng.choice([*UNICODE, "cp1252"])
        letters = western + "пещ洞窟🙂─│░→αβ\ufffe" * (encoding != "cp1252")
        text = f"# {''.join(rng.choices(letters, k=rng.randrange(12)))} é\n{GRID}"
        assert read(tmp_path, text.encode(encoding)) == text


def test_a_declaration_in_the_text_does_not_choose_its_encoding(tmp_path):
    text = '<?xml version="1.0" encoding="koi8-r"?> é'
    assert read(tmp_path, text.encode()) == read(tmp_path, text.encode("cp1252")) == text


@pytest.mark.parametrize("data", [b"a\x81\x8d b", b"> . W\0\n", b"\xff\xfe#\0\0\xd8#\0"])
def test_bytes_in_no_encoding_of_ours_are_refused(tmp_path, data):
    with pytest.raises(BotyardError, match="not a text file"):
        read(tmp_path, data)


def test_a_file_that_is_open_for_a_moment_is_replaced_and_one_that_stays_open_is_kept(
    tmp_path, monkeypatch
):
    def write(text):
        with new_file(tmp_path / "a.txt", overwrite=True) as scratch:
            scratch.write_text(text)

    hold_open(monkeypatch, "a.txt", times=2)
    write("first")
    hold_open(monkeypatch, "a.txt")
    with pytest.raises(BotyardError, match=r"a\.txt: it is open in another program"):
        write("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]
