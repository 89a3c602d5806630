import numpy as np

from botyard.envs.core.render.canvas import BACKDROP, TEXT, Canvas
from botyard.envs.core.render.legend import above_legend, icon
from botyard.envs.core.render.tags import Tags

RED = (255, 0, 0)


def test_a_legend_wraps_and_nothing_is_drawn_over_it():
    legend = {f"entry {number}": icon(ground=RED) for number in range(9)}
    wide, narrow = (above_legend(width, 50, legend) for width in (1000, 200))
    assert narrow.height > wide.height > 50
    assert narrow.height % 2 == wide.height % 2 == 0
    assert (narrow.pixels == RED).all(axis=-1).sum() == (wide.pixels == RED).all(axis=-1).sum() > 0
    before = narrow.pixels.copy()
    narrow.fill(TEXT, (0, 0), (200, 999))
    assert (narrow.pixels[:50] == TEXT).all()
    assert np.array_equal(narrow.pixels[50:], before[50:])


def test_no_tag_covers_another():
    def ground_after(count):
        canvas = Canvas(200, 200)
        canvas.pixels[:] = RED
        tags = Tags(canvas)
        for _ in range(count):
            tags.write_beside("mark", (100, 100), 12, 17, TEXT)
        return (canvas.pixels == BACKDROP).all(axis=-1).sum()

    assert ground_after(4) == 4 * ground_after(1) > 0
    assert ground_after(50) % ground_after(1) == 0
