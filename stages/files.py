"""Reading files as people save them, and writing files whole or not at all."""

import contextlib
import functools
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import BotyardError, brief

MAX_BYTES = 32 * 10**6
MAX_DEPTH = 64
ANY_BYTES = "latin-1"  # decodes anything, so it takes what no encoding of ours does
RETRY_PAUSES_S = (0.01, 0.04, 0.2, 0.75)
JSON_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]')


class FileInUseError(BotyardError):
    """Raised when a file cannot be replaced, as on Windows while any program has it open."""


def read_text(path: Path) -> str:
    """Read Unicode or Windows-1252 text, and make every line end in a plain newline."""
    from bs4 import UnicodeDammit  # slow to import

    try:
        if not path.is_file():
            raise BotyardError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BotyardError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise BotyardError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", ANY_BYTES])
    text = found.unicode_markup
    if text is None or "\0" in text or found.original_encoding == ANY_BYTES:
        raise BotyardError(f"{path}: damaged, or not a text file; save it as UTF-8")
    return re.sub(r"\r*\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def parse_json(text: str, source: str) -> Any:
    depth = 0
    for token in JSON_STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            line = text.count("\n", 0, token.start()) + 1
            raise BotyardError(
                f"{source}, line {line}: nested deeper than the limit of {MAX_DEPTH}"
            )
    try:
        return json.loads(text, object_pairs_hook=functools.partial(_json_object, source))
    except BotyardError:
        raise
    except json.JSONDecodeError as error:
        place = f"{source}, line {error.lineno}, column {error.colno}"
        raise BotyardError(f"{place}: not valid JSON ({error.msg})") from None
    except ValueError:
        raise BotyardError(f"{source}: holds a number that is too long to read") from None


def _json_object(source: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs:
        if found[key] is not value and found[key] != value:
            raise BotyardError(f"{source}: {brief(key)} is given twice, with different values")
    return found


def require_version(found: object, newest: int, source: str) -> None:
    """Refuse a file in a format that this release does not know."""
    if type(found) is not int or found < 1:
        raise BotyardError(f"{source}: the format version must be a number from 1 to {newest}")
    if found > newest:
        raise BotyardError(
            f"{source}: format version {found} is newer than {newest}, the last that this "
            "release reads; upgrade botyard"
        )


def require_typed_version(text: str, newest: int, source: str) -> None:
    """The same, for the value of a text format's `version:` line."""
    require_version(int(text) if re.fullmatch("[0-9]{1,9}", text) else 0, newest, source)


@contextlib.contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    scratch = path.parent / f".{secrets.token_hex(6)}.partial{path.suffix}"
    try:
        require_room(path, overwrite)
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        require_room(path, overwrite)  # the block may have taken a long time
        _replace(scratch, path)
    except OSError as error:
        raise BotyardError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def _replace(scratch: Path, path: Path) -> None:
    """Outwait a reader or a virus scanner, which has the file open only for a moment."""
    for pause_s in (0, *RETRY_PAUSES_S):
        time.sleep(pause_s)
        with contextlib.suppress(PermissionError):
            scratch.replace(path)
            return
    raise FileInUseError(f"cannot write {path}: it is open in another program, or is protected")


def require_room(path: Path, overwrite: bool) -> None:
    """Refuse a path that `new_file` would refuse, before any work is done."""
    if os.path.isdir(path):  # noqa: PTH112  # Path's own raises for a name that is too long
        raise BotyardError(f"{path} is a folder; name a file")
    if os.path.lexists(path) and not overwrite:
        way = "choose another name, or pass --overwrite (in Python, overwrite=True)"
        raise BotyardError(f"{path} already exists; {way}")
