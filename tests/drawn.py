"""A few drawn images, and a summary of what a model predicts on one."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PPD = 20


def shapes():
    """Four discs of different colours, which would change places if the channels did."""
    picture = Image.new("RGB", (480, 360), (128, 128, 128))
    pen = ImageDraw.Draw(picture)
    for x, y, colour in (120, 90, "red"), (360, 90, "blue"), (120, 270, "tan"), (360, 270, "lime"):
        pen.ellipse((x - 24, y - 24, x + 24, y + 24), colour)
    return np.asarray(picture)


def card():
    """A title, lines of text and a button."""
    picture = Image.new("RGB", (480, 360), "white")
    pen = ImageDraw.Draw(picture)
    pen.text((30, 40), "Night trains", "navy", ImageFont.load_default(36))
    for y in range(130, 230, 20):
        pen.rectangle((30, y, 260, y + 5), "silver")
    pen.rounded_rectangle((320, 270, 440, 310), 8, "orangered")
    return np.asarray(picture)


def quarters(density):
    return density.reshape(2, 180, 2, 240).sum(axis=(1, 3)).ravel().tolist()


def summary(model, image):
    """Each quarter's share of the heatmap and of a third fixation, and a duration's log density."""
    viewing = model.view(image, PPD)
    heat = viewing.heatmap()
    viewing.fixate(240, 180)
    viewing.fixate(125, 85, 240)
    following = np.exp(viewing.log_density())
    return [*quarters(heat), *quarters(following), viewing.duration_log_density(300)]
