"""The legend under a picture: a small icon for each kind of thing, and its name."""

from collections.abc import Callable, Mapping

from .canvas import Canvas, Colour, Pen, Sprite, sprite

ICON_PX, LINE_PX, TEXT_PX = 20, 24, 19
MARGIN_PX, GAP_PX = 10, 14
WORDS = (205, 210, 221)
RULE = (52, 56, 70)

#: What each icon stands for, in the order in which they are listed.
Legend = Mapping[str, Sprite]


def icon(paint: Callable[[Pen], None] | None = None, ground: Colour | None = None) -> Sprite:
    """Paint an icon, on a patch of the ground that it has in the picture."""

    def paint_all(pen: Pen) -> None:
        if ground:
            pen.box(ground, (0, 0), (1, 1), 0.15)
        if paint:
            paint(pen)

    return sprite(paint_all, ICON_PX)


def write_entry(canvas: Canvas, image: Sprite, words: str, x: float, y: float) -> float:
    """Draw an icon and its words, and return the x at which they end."""
    canvas.stamp(image, (x, y))
    return canvas.write(words, (x + image.width + 6, y + 4), TEXT_PX, WORDS)


def above_legend(width: int, height: int, legend: Legend) -> Canvas:
    """Return a canvas with room for a picture of this size, and a legend under that.

    Drawing is clipped to the picture. So nothing covers the legend, and it is painted only once.
    """
    places, x, y = [], float(MARGIN_PX), height + 7
    for words, image in legend.items():
        length = write_entry(Canvas(1, 1), image, words, 0, 0)
        if x > MARGIN_PX and x + length > width - MARGIN_PX / 2:
            x, y = MARGIN_PX, y + LINE_PX
        places.append((image, words, x, y))
        x += length + GAP_PX - TEXT_PX // 4
    canvas = Canvas(width, y + LINE_PX + 3)
    canvas.fill(RULE, (0, height), (width, 1))
    for place in places:
        write_entry(canvas, *place)
    canvas.surface.set_clip((0, 0, width, height))
    return canvas


def with_legend(picture: Canvas, legend: Canvas) -> Canvas:
    """Return a picture with more lines of legend, which `above_legend` made for a height of 0."""
    canvas = Canvas(picture.width, picture.height + legend.height)
    canvas.pixels[: picture.height], canvas.pixels[picture.height :] = picture.pixels, legend.pixels
    canvas.surface.set_clip(picture.surface.get_clip())
    return canvas
