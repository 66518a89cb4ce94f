"""Speed of `lite` and `deep`, in float32 passes of DINOv2-small at 560×420."""

import numpy as np
import torch
from timing import best_time, data_folder, show
from transformers import AutoModel

import saccadia as sc


def main():
    reference = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    pixels = torch.randn(1, 3, 420, 560)
    with torch.inference_mode():
        one_pass = best_time(lambda: reference(pixels))
    show("One pass of DINOv2-small", f"{1e3 * one_pass:.0f} ms")

    def show_passes(job, work, target=""):
        seconds = best_time(work)
        show(job, f"{seconds / one_pass:.2f} passes ({1e3 * seconds:,.0f} ms)", target)

    image = sc.read_image(data_folder() / "osie" / "stimuli" / "1001.jpg")
    for name, target in ("lite", 0.25), ("deep", 3):
        model = sc.load_model(name)
        show_passes(
            f"{name}: 800×600 array to 15 scanpaths of 10 fixations",
            lambda model=model: model.simulate(image, ppd=24, viewers=15, fixations=10),
            f"target ≤ {target}",
        )
        viewing = model.view(image, ppd=24)
        show_passes(
            f"{name}: 1,000 further fixations",
            lambda viewing=viewing: viewing.simulate(viewers=100, fixations=11),
            "target ≤ 1" if name == "deep" else "",
        )
        show_passes(f"{name}: the same, one at a time", lambda v=viewing: one_at_a_time(v))


def one_at_a_time(viewing):
    rng = np.random.default_rng(0)
    viewing.reset()
    for _ in range(1000):
        viewing.fixate(*viewing.choose(rng))


if __name__ == "__main__":
    main()
