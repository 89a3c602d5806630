"""Folders that processes share: where compiled code may be kept, and taking turns in one."""

import errno
import os
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

#: How Lustre, NFS and SMB, among others, say that they have no `flock`.
NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


def private_temporary_folder() -> Path:
    """Cache files are code, so a folder that another user could write is refused."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows gives each user their own
    folder = Path(tempfile.gettempdir(), f"botyard-cache-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if user is not None and (status.st_uid != user or status.st_mode & 0o022):
        raise PermissionError(folder)
    return folder


def take_lock(path: Path, timeout_s: float = -1) -> AbstractContextManager[object]:
    """Take a lock, which the block's end or the holder's death frees, or raise `TimeoutError`.

    Without `flock`, the lock is a file that names its holder's process. Filelock's own switch to
    that kind knows only `ENOSYS`, and in 3.32 it deletes the file of a holder that is still alive.
    """
    import filelock  # slow to import

    try:
        return filelock.FileLock(path, fallback_to_soft=False).acquire(timeout_s)
    except OSError as error:
        if error.errno not in NO_FLOCK:
            raise
    return filelock.SoftFileLock(f"{path}.pid").acquire(timeout_s)
