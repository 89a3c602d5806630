"""Where compiled code may be kept."""

import os
import tempfile
from pathlib import Path


def private_temporary_folder() -> Path:
    """Cache files are code, so a folder that another user could write is refused."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows gives each user their own
    folder = Path(tempfile.gettempdir(), f"botyard-cache-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if user is not None and (status.st_uid != user or status.st_mode & 0o022):
        raise PermissionError(folder)
    return folder
