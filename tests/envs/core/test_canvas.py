import pygame

from botyard.envs.core.render.canvas import Canvas


def test_new_words_are_written_after_the_user_quits_pygame():
    Canvas(80, 30).write("before", (0, 0))
    pygame.quit()
    canvas = Canvas(80, 30)
    canvas.write("afterwards", (0, 0))
    assert canvas.pixels.max() > 200
