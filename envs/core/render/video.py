"""Writing frames to a file as they come, so that memory stays flat."""

import contextlib
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from ....errors import import_extra, unknown
from ....stages.files import new_file
from ..records import Array

LAST_FRAME_MS = 1500  # a GIF rests on the outcome before it loops
ENCODER_FAILED = "ffmpeg stopped before the last frame; is the disk full?"
UNCHANGED = 0  # the transparent entry of a GIF frame's palette
MOST_COLOURS, FLAT_COLOURS = 255, 96  # in a palette; and of those, the ones that fill areas


def write_video(frames: Iterable[Array], path: Path, fps: float, overwrite: bool = False) -> None:
    """Write frames to a file, which appears only once it is whole.

    Args:
        frames: RGB pictures of one size.
        path: A `.gif` or an `.mp4`, or a `.png`, which keeps only the last frame.
        fps: Frames a second.
        overwrite: Whether to replace a file that is already there.
    """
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
    shown = None
    with path.open("wb") as file:
        for frame, following in pairwise(chain(frames, [None])):
            assert frame is not None
            image, corner = _changes(frame, shown)
            if shown is None:
                file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0])
            chunks = GifImagePlugin.getdata(
                image,
                corner,
                duration=LAST_FRAME_MS if following is None else duration,
                include_color_table=True,
                transparency=UNCHANGED,
                disposal=1,
            )
            file.writelines(chunks)
            chunks.clear()  # the list belongs to a class, which only a collection would free
            shown = frame
        file.write(b";")


def _changes(frame: Array, before: Array | None) -> tuple[Image.Image, tuple[int, int]]:
    """Return the part of a frame that differs from the last, and where it goes."""
    changed = np.ones(frame.shape[:2], bool) if before is None else (frame != before).any(axis=2)
    changed[0, 0] |= not changed.any()
    rows, cols = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = slice(rows[0], rows[-1] + 1), slice(cols[0], cols[-1] + 1)
    indices = np.full(changed[box].shape, UNCHANGED, np.uint8)
    palette, nearest = _quantize(frame[box][changed[box]])
    indices[changed[box]] = nearest + 1
    image = Image.fromarray(indices)
    image.putpalette(bytes(3) + palette.tobytes())
    return image, (int(cols[0]), int(rows[0]))


def _quantize(pixels: Array) -> tuple[Array, Array]:
    """Keep the commonest colours exactly. Pillow averages them, which makes flat areas flicker.

    Next comes the commonest of each hue and shade, or a small icon would lose its colour to the
    many greys of smooth lettering.
    """
    packed = pixels.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    _, first, which, counts = np.unique(packed, True, True, True)
    colours, order = pixels[first].astype(np.float32), np.argsort(-counts, kind="stable")
    is_kept = np.arange(len(order)) < FLAT_COLOURS
    is_kept[np.unique(packed[first][order] & 0xE0E0E0, return_index=True)[1]] = True
    palette = colours[order[np.argsort(~is_kept, kind="stable")[:MOST_COLOURS]]]
    nearest = ((palette**2).sum(axis=1) - 2 * colours @ palette.T).argmin(axis=1)
    return palette.astype(np.uint8), nearest[which]


def _write_mp4(frames: Iterable[Array], path: Path, fps: float) -> None:
    ffmpeg = import_extra("imageio_ffmpeg", "video")
    frames = iter(frames)
    first = next(frames)
    height, width, _ = first.shape
    name = str(path.absolute())  # so that it cannot be taken for a flag or a protocol
    writer = ffmpeg.write_frames(
        name,
        (width, height),
        fps=float(fps),
        codec="libx264",
        quality=None,
        macro_block_size=1,  # pad to an even size, where the default would stretch the picture
        output_params=["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-crf", "18"],
        ffmpeg_log_level="quiet",
    )
    sent = 0
    with contextlib.closing(writer):
        writer.send(None)  # starts ffmpeg
        for frame in chain([first], frames):
            try:
                writer.send(frame.tobytes())
            except OSError as error:
                raise OSError(ENCODER_FAILED) from error
            sent += 1
    # The writer ignores ffmpeg's exit status, so only reading the file back shows that it is whole.
    try:
        stored, _ = ffmpeg.count_frames_and_secs(name)
    except RuntimeError as error:
        raise OSError(ENCODER_FAILED) from error
    if stored != sent:
        raise OSError(ENCODER_FAILED)
