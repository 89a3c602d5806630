import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence

from botyard.envs.core.render.video import write_video


def frames_of(count):
    for step in range(count):
        frame = np.full((40, 60, 3), (24, 26, 33), np.uint8)
        frame[5:15, step // 2 : step // 2 + 9] = (200, step // 2, 30)
        yield frame


def test_a_gif_holds_every_frame_exactly(tmp_path):
    write_video(frames_of(12), tmp_path / "a.gif", fps=10)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["duration"] == 100
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert np.array_equal(frames, list(frames_of(12)))


@pytest.mark.parametrize("suffix", [".gif", ".png", ".mp4"])
def test_frames_are_streamed_and_not_kept(tmp_path, suffix):
    if suffix == ".mp4":
        pytest.importorskip("imageio_ffmpeg")
    seen, most = [], 0

    def watched():
        nonlocal most
        for frame in frames_of(50):
            seen.append(weakref.ref(frame))
            most = max(most, sum(reference() is not None for reference in seen))
            yield frame

    write_video(watched(), tmp_path / f"a{suffix}", fps=10)
    assert len(seen) == 50
    assert most <= 5


def test_an_interrupted_recording_leaves_the_old_file_and_no_other(tmp_path):
    def interrupted():
        yield from frames_of(3)
        raise KeyboardInterrupt

    (tmp_path / "a.gif").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_video(interrupted(), tmp_path / "a.gif", 10, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_mp4_of_an_odd_size_is_padded_and_not_stretched(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    write_video([np.full((41, 61, 3), 255, np.uint8)] * 3, tmp_path / "a.mp4", fps=31.25)
    facts, *frames = ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    assert (facts["size"], facts["fps"], len(frames)) == ((62, 42), 31.25, 3)
    picture = np.frombuffer(frames[0], np.uint8).reshape(42, 62, 3)
    assert picture[:41, :61].min() > 200 > 50 > picture[41].max()


def test_a_small_mark_keeps_its_colour_among_more_greys_than_a_gif_can_hold(tmp_path):
    frame = np.zeros((40, 512, 3), np.uint8)
    frame[:] = np.arange(512)[:, None] // 2
    frame[20:, :, 2] //= 2
    frame[0, 0] = 255, 0, 0
    write_video([frame], tmp_path / "a.gif", 10)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 0, 0)
