"""The syntax of Webots' world and proto files: text in, nodes out."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...errors import BotyardError, brief
from ..files import MAX_DEPTH

MAX_WORDS = 1_000_000
#: Enough for the most corners that a maze may have.
MAX_NUMBERS = 2_000_000
MAX_NODES = 50_000
NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+(?![\w.+-])"
COMMENT = r"\#[^\n]*+"
STRING = r'"(?:[^"\\]++|\\.)*+"'
TEMPLATE = r"%\{.*?\}%|%<.*?>%"
# A run of up to 1,000 numbers is one word, so that a mesh costs little until it is used.
WORD = re.compile(
    rf"""(?:[\s,]++|{COMMENT})*+(?:
      (?P<numbers>{NUMBER}(?:[\s,]++{NUMBER}){{0,999}}+) | (?P<string>{STRING})
    | (?P<bracket>[][{{}}]) | (?P<template>{TEMPLATE}) | (?P<name>[^\W\d][\w+-]*+) | (?P<end>\Z)
    | (?P<other>\S{{1,40}}))""",
    re.VERBOSE | re.DOTALL,
)
NEXT_BRACKET = re.compile(rf'(?:[^][{{}}"#]++|{COMMENT}|{STRING})*+([][{{}}"]|\Z)', re.DOTALL)
CONSTANTS = {"TRUE": [True], "FALSE": [False], "NULL": []}


class Computed:
    """Stands for a value that a proto's script works out."""


class Alias(NamedTuple):
    """`IS name`, in a proto."""

    name: str


@dataclass(eq=False)
class Node:
    """One node of the tree. Every field is a list: of numbers, strings, truth values or nodes."""

    kind: str
    where: str
    #: Its DEF name.
    label: str = ""
    fields: dict[str, list[Any]] = field(default_factory=dict)
    #: How many nodes it stands for, with every USE written out.
    size: int = 1

    def fault(self, cause: str) -> BotyardError:
        return BotyardError(f"{self.where}: {self.kind}: {cause}")

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this node's place to an error that has none."""
        try:
            yield
        except BotyardError as error:
            raise error if str(error).startswith(self.where) else self.fault(str(error)) from None

    def _values(self, name: str, kinds: Any, what: str, count: int | None) -> list[Any]:
        values = self.fields.get(name, [])
        if count not in (None, len(values)) or not all(isinstance(v, kinds) for v in values):
            shown = [value.kind if isinstance(value, Node) else value for value in values[:9]]
            raise self.fault(f"{name} must be {what}, not {brief(shown)}")
        return values

    def numbers(
        self, name: str, default: tuple[float, ...] = (), most: float = 1e9
    ) -> tuple[float, ...]:
        """Read a field's numbers: as many as the default has, if given. TRUE counts as 1."""
        if name not in self.fields:
            return default
        what = {0: "numbers", 1: "one number"}.get(len(default), f"{len(default)} numbers")
        values = self._values(name, (float, bool), what, len(default) or None)
        if max(map(abs, values), default=0) > most:
            raise self.fault(f"{name} holds a number that is far too large")
        return tuple(map(float, values))

    def number(self, name: str, default: float = 0.0) -> float:
        return self.numbers(name, (default,))[0]

    def whole(self, name: str, default: int = 0) -> int:
        if not (value := self.number(name, float(default))).is_integer():
            raise self.fault(f"{name} must be a whole number, not {value}")
        return int(value)

    def flag(self, name: str) -> bool:
        return self.number(name) > 0

    def text(self, name: str, default: str = "") -> str:
        return self._values(name, str, "one string", 1)[0] if name in self.fields else default

    def nodes(self, name: str) -> list["Node"]:
        return self._values(name, Node, "nodes", None)


class Proto(NamedTuple):
    defaults: dict[str, list[Any]]
    body: Node
    #: Whether a script decides any of it.
    scripted: bool


class Parser:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self.labels: dict[str, Node] = {}
        self.scripted = False
        self.line, self.counted, self.numbers_read = 1, 0, 0
        self.words = self._words()
        self.kind, self.word = next(self.words)

    def _words(self) -> Iterator[tuple[str, str]]:
        for count, match in enumerate(WORD.finditer(self.text)):
            kind = match.lastgroup or ""
            self.line += self.text.count("\n", self.counted, match.start(kind))
            self.counted = match.start(kind)
            if count > MAX_WORDS:
                raise self.fault(f"more than the limit of {MAX_WORDS} words")
            self.scripted |= kind == "template"
            if kind != "template" or match[kind][2] == "=":
                yield kind, match[kind]

    def fault(self, cause: str) -> BotyardError:
        return BotyardError(f"{self.source}, line {self.line}: {cause}")

    def take(self, kind: str, expected: str, word: str | None = None) -> str:
        taken = self.word
        if self.kind != kind or word not in (None, taken):
            found = "the end of the file" if self.kind == "end" else brief(taken)
            raise self.fault(f"expected {expected}, not {found}")
        self.kind, self.word = next(self.words)
        return taken

    def skip(self, word: str) -> bool:
        if found := self.word == word:
            self.take(self.kind, word)
        return found

    def skip_imports(self) -> None:
        while self.skip("IMPORTABLE") | self.skip("EXTERNPROTO"):
            self.take("string", "a proto's address in quotes")

    def node(self, depth: int) -> Node:
        if depth >= MAX_DEPTH:
            raise self.fault(f"nested deeper than the limit of {MAX_DEPTH}")
        if self.skip("USE"):
            if self.kind == "name" and self.word not in self.labels:
                raise self.fault(f"USE {brief(self.word)} has no DEF before it")
            return self.labels[self.take("name", "a name after USE")]
        where = f"{self.source}, line {self.line}"
        label = self.take("name", "a name after DEF") if self.skip("DEF") else ""
        node = Node(self.take("name", "a node")[:80], where, label)
        self.take("bracket", f"'{{' after {node.kind}", "{")
        while not self.skip("}"):
            self.skip("hidden")
            name = self.take("name", f"a field of {node.kind} or '}}'")
            node.fields[name] = self.value(depth + 1)
            node.size += sum(each.size for each in node.fields[name] if isinstance(each, Node))
        if node.size > MAX_NODES:
            raise node.fault(f"with every USE written out, it is over {MAX_NODES} nodes")
        self.labels[label] = node
        return node

    def value(self, depth: int) -> list[Any]:
        listed = self.skip("[")
        values = [] if listed else self._item(depth)
        while not self.skip("]") if listed else self.kind in ("numbers", "template"):
            values += self._item(depth)
        return values

    def _item(self, depth: int) -> list[Any]:
        if self.kind == "numbers":
            numbers = self.word.replace(",", " ").split()
            self.numbers_read += len(numbers)
            if self.numbers_read > MAX_NUMBERS:
                raise self.fault(f"more than the limit of {MAX_NUMBERS} numbers")
            self.take("numbers", "")
            return list(map(float, numbers))
        if self.kind == "string":
            return [re.sub(r"\\(.)", r"\1", self.take("string", "")[1:-1])]
        if self.kind == "template":
            self.take("template", "")
            return [Computed()]
        if self.word in CONSTANTS:
            return list(CONSTANTS[self.take("name", "")])
        if self.skip("IS"):
            return [Alias(self.take("name", "a field's name after IS"))]
        if self.kind != "name":
            self.take("name", "a value")
        return [self.node(depth)]


def parse_nodes(text: str, source: str) -> list[Node]:
    """A world's top-level nodes."""
    _check_brackets(text, source)
    parser, nodes = Parser(text, source), []
    parser.skip_imports()
    while parser.kind != "end":
        nodes.append(parser.node(0))
        parser.skip_imports()
    return nodes


def _check_brackets(text: str, source: str) -> None:
    """Check that brackets match, so that a long file cut short is refused before parsing."""

    def fault(at: int, cause: str) -> BotyardError:
        line = text.count("\n", 0, at) + 1
        return BotyardError(f"{source}, line {line}: {cause}")

    opened: list[int] = []
    depth = 0
    for count, match in enumerate(NEXT_BRACKET.finditer(text)):
        mark, at = match[1], match.start(1)
        if count > MAX_WORDS:
            raise fault(at, f"more than the limit of {MAX_WORDS} words")
        if mark == '"':
            raise fault(at, "this string is never closed; was the file cut short?")
        if mark in ("[", "{"):
            opened.append(at)
        elif mark and (not opened or text[opened.pop()] + mark not in ("[]", "{}")):
            raise fault(at, f"this '{mark}' has no bracket to match it")
        depth += (mark == "{") - (mark == "}")
        if depth > MAX_DEPTH or len(opened) > 2 * MAX_DEPTH:
            raise fault(at, f"nested deeper than the limit of {MAX_DEPTH}")
    if opened:
        line = text.count("\n", 0, opened[-1]) + 1
        cause = f"the file ends inside the '{text[opened[-1]]}' of line {line}; was it cut short?"
        raise fault(len(text.rstrip()), cause)


def parse_proto(text: str, source: str) -> Proto:
    parser, defaults = Parser(text, source), {}
    parser.skip_imports()
    parser.take("name", "PROTO", "PROTO")
    parser.take("name", "the proto's name")
    parser.take("bracket", "'['", "[")
    while not parser.skip("]"):
        parser.take("name", "a field or ']'")
        parser.take("name", "the field's type")
        if parser.skip("{"):  # the values that the field may take
            while not parser.skip("}"):
                parser.value(1)
        name = parser.take("name", "the field's name")
        defaults[name] = parser.value(1)
    parser.take("bracket", "'{'", "{")
    body = parser.node(0)
    parser.take("bracket", "'}'", "}")
    return Proto(defaults, body, parser.scripted)
