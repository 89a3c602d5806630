"""The strip under the picture, with the episode's status and the keys."""

import functools

from ...envs.core.render.canvas import MUTED, TEXT, Canvas

NARROWEST_PX = 480
MARGIN_PX, LINE_PX, TEXT_PX = 10, 26, 20
KEY_CAP, STATUS = (58, 62, 78), (255, 221, 87)


def with_panel(picture: Canvas, status: str, *legends: dict[str, str]) -> Canvas:
    """Add the strip to a picture. Each legend starts a line, and only they set the height."""
    width = max(picture.width, NARROWEST_PX)
    entries, y = [], picture.height + MARGIN_PX // 2
    for legend in legends:
        x = width
        for keys, meaning in legend.items():
            entry = _entry(keys, meaning)
            if x + entry.width > width:
                x, y = MARGIN_PX, y + LINE_PX
            entries.append((entry, (x, y)))
            x += entry.width
    canvas = Canvas(width, y + LINE_PX + MARGIN_PX // 2)
    canvas.surface.blit(picture.surface, ((width - picture.width) // 2, 0))
    canvas.fill(KEY_CAP, (0, picture.height), (width, 1))
    canvas.write(status, (MARGIN_PX, picture.height + MARGIN_PX), TEXT_PX, STATUS)
    for entry, corner in entries:
        canvas.surface.blit(entry.surface, corner)
    return canvas


@functools.lru_cache(maxsize=64)
def _entry(keys: str, meaning: str) -> Canvas:
    """Draw one entry of a legend: a cap for each key, and then what they do."""
    strip, x = Canvas(NARROWEST_PX, LINE_PX), 0.0
    for key in keys.split():
        end = strip.write(key, (x + 5, 4), TEXT_PX)
        strip.fill(KEY_CAP, (x, 1), (end - x, LINE_PX - 6))
        x = strip.write(key, (x + 5, 4), TEXT_PX, TEXT) + 3
    entry = Canvas(int(strip.write(meaning, (x + 3, 4), TEXT_PX, MUTED)) + MARGIN_PX, LINE_PX)
    entry.surface.blit(strip.surface, (0, 0))
    return entry
