"""Imitations of file systems that are not like this one."""

import errno
import os
from pathlib import Path

NO_FLOCK = [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP]


def hold_open(monkeypatch, *names, times=10**9):
    """As Windows does, refuse to replace a file of one of these names."""
    replace, refusals = os.replace, iter(range(times))

    def refusing(source, target):
        if Path(target).name in names and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr("botyard.stages.files.RETRY_PAUSES_S", (0, 0), raising=False)


def failing_flock(number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    return flock
