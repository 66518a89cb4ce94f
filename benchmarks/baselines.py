"""The baselines, against the time that Pillow takes to decode the same image from a JPEG."""

import io
from functools import partial

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image
from timing import best_time, show

import saccadia as sc

SIZES = [(160, 120), (800, 600), (3840, 2160), (8000, 6000)]


def decode(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)))


def main():
    photo = Image.fromarray(load_sample_image("china.jpg"))
    models = [sc.load_model(name) for name in ("itti1998", "ser2010", "center")]
    for size in SIZES:
        photo.resize(size).save(stored := io.BytesIO(), "JPEG", quality=90)
        decoding = best_time(partial(decode, stored.getvalue()), repeats=3)
        pixels = decode(stored.getvalue())
        for model in models:
            seconds = best_time(partial(model.simulate, pixels))
            result = f"{1e3 * seconds:.1f} ms ({seconds / decoding:.2f}× decoding)"
            show(f"{model.name}: 15 viewers on {size[0]}×{size[1]}", result)
    for model in models:
        seconds = best_time(partial(model.view(photo).simulate, viewers=1000), repeats=3)
        show(f"{model.name}: 1,000 viewers of a prepared image", f"{1e3 * seconds:.1f} ms")


if __name__ == "__main__":
    main()
