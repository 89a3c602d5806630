"""Writing frames to a file as they come, so that memory stays flat."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from ..envs.core.records import Array
from ..errors import import_extra, unknown
from ..stages.files import new_file

LAST_FRAME_MS = 1500  # a GIF rests on the outcome before it loops


def write_video(frames: Iterable[Array], path: Path, fps: float, overwrite: bool = False) -> None:
    """A `.png` keeps the last frame."""
    writers = {".gif": _write_gif, ".mp4": _write_mp4, ".png": _write_png}
    if path.suffix.lower() not in writers:
        raise unknown("suffix", path.suffix, writers)
    with new_file(path, overwrite) as scratch:
        writers[path.suffix.lower()](frames, scratch, fps)


def _write_png(frames: Iterable[Array], path: Path, fps: float) -> None:
    for frame in frames:
        last = frame
    Image.fromarray(last).save(path, "PNG")


def _write_gif(frames: Iterable[Array], path: Path, fps: float) -> None:
    """Pillow's own `save` keeps every frame in memory, so its frame encoder is called directly."""
    duration = max(20, round(1000 / fps))  # browsers slow shorter frames down
    shown, current = None, None
    with path.open("wb") as file:
        for following in chain(frames, [None]):
            if current is not None:
                top, left, patch = _changed_part(current, shown)
                image = Image.fromarray(patch).quantize(256, Image.Quantize.MAXCOVERAGE)
                if shown is None:
                    file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0])
                rest = LAST_FRAME_MS if following is None else duration
                chunks = GifImagePlugin.getdata(
                    image, (left, top), duration=rest, include_color_table=True, disposal=1
                )
                file.writelines(chunks)
                chunks.clear()  # the list belongs to a class, which only a collection would free
            shown, current = current, following
        file.write(b";")


def _changed_part(frame: Array, before: Array | None) -> tuple[int, int, Array]:
    if before is None:
        return 0, 0, frame
    changed = (frame != before).any(axis=2)
    rows, cols = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    if not len(rows):
        return 0, 0, frame[:1, :1]
    return int(rows[0]), int(cols[0]), frame[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]


def _write_mp4(frames: Iterable[Array], path: Path, fps: float) -> None:
    ffmpeg = import_extra("imageio_ffmpeg", "video")
    frames = iter(frames)
    first = next(frames)
    # An absolute path cannot be taken for one of ffmpeg's flags or protocols.
    writer = ffmpeg.write_frames(
        str(path.absolute()), first.shape[1::-1], fps=fps, quality=8, macro_block_size=2
    )
    try:
        writer.send(None)
        for frame in chain([first], frames):
            writer.send(frame)
    finally:
        writer.close()
