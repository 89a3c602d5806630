"""Building a team's C++ with the machine's compiler, and only what has changed."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from ....envs.core.folders import take_lock
from ....errors import BotyardError, brief

INCLUDE = Path(__file__).parent / "include"
#: Erebus's tutorials keep their C++ in `.c` files, so those are built as C++ too.
SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".c")
HEADER_SUFFIXES = (".hpp", ".hh", ".h")
OPENCV_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*[<"]opencv2/', re.MULTILINE)
COMPILERS = ("c++", "g++", "clang++")
DEFAULT_FLAGS = ("-std=gnu++17", "-O2", "-g1", "-pthread")
#: The C++ library includes these, and would get a team's own if its folder were searched for <>.
SYSTEM_HEADERS = (
    *("assert", "ctype", "endian", "errno", "features", "limits", "locale", "math", "pthread"),
    *("sched", "signal", "stdint", "stdio", "stdlib", "string", "strings", "time", "wchar"),
)
IS_WINDOWS = os.name == "nt"


def cpp_flags() -> list[str]:
    """Return what a compiler needs to build a controller for botyard. There is nothing to link."""
    return [f"-I{INCLUDE}"]


def join_words(words: Sequence[str]) -> str:
    """Quote for the shell. On Windows that may be cmd, or the `sh` that Make starts."""
    if not IS_WINDOWS:
        return shlex.join(words)
    slashed = (word.replace("\\", "/") for word in words)
    return " ".join(word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"' for word in slashed)


def sources_in(folder: Path, suffixes: Sequence[str] = SUFFIXES) -> list[Path]:
    """List the sources in and below a folder, but not hidden ones, or those that a build left."""
    sources = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _is_clutter(Path(parent, name))]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        sources += [path for path in paths if path.suffix.lower() in suffixes]
    return sorted(sources)


def _is_clutter(folder: Path) -> bool:
    is_built = folder.name in ("build", "CMakeFiles")
    return is_built or folder.name.startswith(".") or (folder / "pyvenv.cfg").exists()


def excluded_sources(controllers: Sequence[Path], patterns: Sequence[str]) -> set[Path]:
    """Find the sources that patterns name, in those controllers that are folders."""
    folders = [path for path in controllers if os.path.isdir(path)]  # noqa: PTH112  # never raises
    excluded: set[Path] = set()
    for pattern in patterns:
        if not folders:
            raise BotyardError(f"--exclude is for a folder of C++, and {controllers[0]} is not one")
        found = {
            source.absolute()
            for folder in folders
            for source in sources_in(folder)
            if _fits(source.relative_to(folder), folder, Path(pattern))
        }
        if not found:
            raise BotyardError(f"--exclude {brief(pattern)} fits no source in {folders[0]}")
        excluded |= found
    return excluded


def _fits(source: Path, folder: Path, pattern: Path) -> bool:
    """Match a source or a subfolder above it, by name, or by its path from `folder` or here."""
    patterns = [str(pattern)]
    if pattern.absolute().is_relative_to(folder.absolute()):
        patterns.append(str(pattern.absolute().relative_to(folder.absolute())))
    names = (*source.parts, *map(str, (source, *source.parents[:-1])))
    return any(name == each or fnmatch(name, each) for name in names for each in patterns)


def _search_flag(folder: Path) -> str:
    """Webots' Makefile searches a controller's folder for headers in <> too."""
    hides_one = any((folder / f"{name}.h").exists() for name in SYSTEM_HEADERS)
    return f"-iquote{folder}" if hides_one else f"-I{folder}"


def build(path: Path, cache: Path, excluded: Collection[Path] = ()) -> Path:
    """Return the program made from a source file or a folder. The compiler speaks on stderr.

    `CXX`, `CXXFLAGS`, `LDFLAGS` and `LDLIBS` are honoured, as Make honours them.
    """
    folder, sources = (path, sources_in(path)) if path.is_dir() else (path.parent, [path])
    if not sources:
        raise BotyardError(f"{path} holds no C++ source; for Python, give the script itself")
    if not (sources := [source for source in sources if source not in excluded]):
        raise BotyardError(f"--exclude leaves no source in {path}")
    headers = sources_in(folder, HEADER_SUFFIXES) if path.is_dir() else folder.glob("*.h*")
    opencv_includes, opencv_libraries = _opencv_flags([*sources, *headers])
    includes = [*cpp_flags(), _search_flag(folder), f"-I{folder / 'include'}", *opencv_includes]
    command = [*_compiler(), *DEFAULT_FLAGS, *includes, *_words("CXXFLAGS")]
    products = cache / _digest(json.dumps([command, str(path)]).encode())
    products.mkdir(parents=True, exist_ok=True)
    with take_lock(products / "lock"), ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(
            pool.map(lambda source: _compile(command, source, folder, products), sources)
        )
        libraries = [*_words("LDFLAGS"), *_words("LDLIBS"), *opencv_libraries]
        contents = [
            _file_digest(folder / word) or word for word in [*map(str, objects), *libraries]
        ]
        program = products / f"{_digest(json.dumps(contents).encode())}.exe"
        if not program.exists():
            unfinished = products / "linking.exe"
            hint = "if it has other sources, give their folder"
            hint = "if a source is no part of it, --exclude that" if path.is_dir() else hint
            linking = [*command, *map(str, objects), "-o", str(unfinished), *libraries]
            _run(linking, folder, f"{path} did not link; {hint}")
            unfinished.replace(program)
    return program


def _compile(command: Sequence[str], source: Path, folder: Path, products: Path) -> Path:
    """Return a source's object file, made afresh if it or a header that it used has changed."""
    stem = products / _digest(os.fsencode(source))
    product, rule, stamp = map(stem.with_suffix, (".o", ".d", ".json"))
    if product.exists() and stamp.exists():
        used: dict[str, str] = json.loads(stamp.read_bytes())
        if all(digest and _file_digest(Path(name)) == digest for name, digest in used.items()):
            return product
    stamp.unlink(missing_ok=True)
    print(f"compiling {source.relative_to(folder)}", file=sys.stderr, flush=True)
    started = time.time()
    outputs = ["-MMD", "-MT", "object", "-MF", str(rule), "-o", str(product)]
    inputs = [_search_flag(source.parent), "-c", "-x", "c++", str(source)]
    _run([*command, *outputs, *inputs], folder, f"{source} did not compile")
    paths = [folder / name for name in _prerequisites(os.fsdecode(rule.read_bytes()))]
    used = {str(path): _file_digest(path) for path in paths}
    # A file that was saved meanwhile may not be what the compiler read.
    if all(used.values()) and not any(started < p.stat().st_mtime < time.time() for p in paths):
        rule.write_text(json.dumps(used), encoding="utf-8")
        rule.replace(stamp)
    return product


def _prerequisites(rule: str) -> list[str]:
    """Read the names in a rule for Make, which escapes spaces, `#` and `$`."""
    words = re.findall(r"(?:\\ |\S)+", re.sub(r"\\\r?\n", " ", rule.removeprefix("object:")))
    return [re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$") for word in words]


def _opencv_flags(files: Sequence[Path]) -> tuple[list[str], list[str]]:
    """The flags to compile and to link with OpenCV, if it is included and `pkg-config` knows it."""
    texts = (path.read_bytes() for path in files if path.is_file())
    if not any(map(OPENCV_INCLUDE.search, texts)) or not shutil.which("pkg-config"):
        return [], []
    includes, libraries = (
        subprocess.run(["pkg-config", wanted, "opencv4"], capture_output=True, text=True).stdout
        for wanted in ("--cflags", "--libs")
    )
    return shlex.split(includes), shlex.split(libraries)


def _compiler() -> list[str]:
    whole = os.environ.get("CXX", "")  # a path with spaces may have no quotes
    if chosen := [whole] if shutil.which(whole) else _words("CXX"):
        if not (found := shutil.which(chosen[0])):
            raise BotyardError(f"the C++ compiler {chosen[0]}, which CXX names, is not installed")
        return [str(Path(found).absolute()), *chosen[1:]]
    if found := next(filter(None, map(shutil.which, COMPILERS)), None):
        return [found]
    raise BotyardError(
        f"no C++ compiler was found: install one of {', '.join(COMPILERS)}, or name yours in CXX"
    )


def _words(variable: str) -> list[str]:
    words = shlex.shlex(os.environ.get(variable, ""), posix=True)
    words.whitespace_split, words.commenters = True, ""
    if IS_WINDOWS:  # where a backslash and an apostrophe are plain letters of a path
        words.escape, words.quotes = "", '"'
    try:
        return list(words)
    except ValueError as error:
        raise BotyardError(f"{variable} cannot be split into words: {error}") from None


def _run(command: Sequence[str], folder: Path, failure: str) -> None:
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ran = subprocess.run(command, cwd=folder, check=False, **streams)  # type: ignore[call-overload]
    print(ran.stdout.decode(errors="replace"), end="", file=sys.stderr, flush=True)
    if ran.returncode:
        raise BotyardError(failure)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _file_digest(path: Path) -> str:
    """Return "" for what is not a file that can be read."""
    try:
        return _digest(path.read_bytes())
    except OSError:
        return ""
