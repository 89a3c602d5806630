"""Reporting a mistake in a behaviour in one line, where Numba would print hundreds."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from numba import NumbaError

from ....errors import BotyardError

# Numba may wrap this one over several lines.
UNBOUND_CALL = re.compile(r'Cannot\sbind\s.*?\sdue\sto\s"TypeError:\s(.*?)"\.', re.DOTALL)
HINTS = {
    r"Untyped global name ('\w+'): .*'function'.*": r"mark the function \1 with @sdk.kernel",
    r"NRT required but not enabled": "it makes a list or an array; keep such data in registers",
}


@contextlib.contextmanager
def plain_errors(program: str) -> Iterator[None]:
    """Turn a failure to compile the behaviour named `program` into a `BotyardError` of one line."""
    try:
        yield
    except KeyError as error:  # how Numba meets a field that a record lacks
        raise BotyardError(f"{program} uses {error}, which is not one of its registers") from error
    except NumbaError as error:
        raise BotyardError(f"{program} cannot be compiled: {_root_cause(str(error))}") from None


def _root_cause(report: str) -> str:
    """Find the innermost error in Numba's report, and the line of the user's that caused it."""
    lines = (line.strip() for line in report.splitlines())
    report = "\n".join(filter(None, lines))
    report = UNBOUND_CALL.sub(lambda call: " ".join(call[1].split()), report)
    causes = list(re.finditer(r"^\w+Error: (?:Failed in .*\n)?(.*)", report, re.MULTILINE))
    cause, rest = (causes[-1][1], report[causes[-1].end() :]) if causes else (report, "")
    cause = re.sub(r"Record\(.*\)", "registers", cause.partition("\n")[0])[:200]
    for pattern, hint in HINTS.items():
        cause = re.sub(pattern, hint, cause)
    place = re.search(r'^File "(.+)", line (\d+)', rest, re.MULTILINE)
    if place is None or Path(place[1]).parent.name == Path(__file__).parent.name:
        return cause  # a line of the SDK's own would mislead
    return f"{Path(place[1]).name}, line {place[2]}: {cause}"
