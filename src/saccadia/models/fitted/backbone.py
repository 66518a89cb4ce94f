"""The pretrained vision transformer that `deep` sees through."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from saccadia.arrays import Array
from saccadia.errors import InputError
from saccadia.images import Pixels, to_picture
from saccadia.models.fitted.pytorch import NEEDS_EXTRA, check_device, torch

try:
    import transformers
    from huggingface_hub import try_to_load_from_cache
except ImportError:
    raise InputError(f"the deep model needs transformers: {NEEDS_EXTRA}") from None

WINDOW_CELLS = 64  # attention is quadratic, so a larger lattice is seen in windows of this side
_IMAGENET_MEAN, _IMAGENET_SPREAD = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], "f4")
_loading = Lock()


class Backbone:
    """Some layers of a DINOv2 model, with one patch per lattice cell."""

    def __init__(self, name: str, layers: tuple[int, ...], device: str) -> None:
        self.device = check_device(device)
        self.model = _pretrained(name).eval().to(self.device, torch.float32)
        depth = len(self.model.encoder.layer)
        if max(layers) > depth:
            raise InputError(
                f"the backbone {name} has {depth} layers, but {max(layers)} are needed"
            )
        self.layers = layers
        self.channels = len(layers) * self.model.config.hidden_size

    def tokens(self, pixels: Pixels, shape: tuple[int, int]) -> Array:
        """(rows, columns, channels): each layer's output, normalised, side by side."""
        patch = self.model.config.patch_size
        rgb = np.array(to_picture(pixels, (patch * shape[1], patch * shape[0])))
        rgb = (rgb / np.float32(255) - _IMAGENET_MEAN) / _IMAGENET_SPREAD
        tokens = np.empty((*shape, self.channels), np.float32)
        for top, bottom in _windows(shape[0]):
            for left, right in _windows(shape[1]):
                window = rgb[top * patch : bottom * patch, left * patch : right * patch]
                seen = self._see(torch.from_numpy(window).to(self.device))
                tokens[top:bottom, left:right] = seen.reshape(bottom - top, right - left, -1)
        return tokens

    def _see(self, rgb: torch.Tensor) -> Array:
        kept = []
        with torch.inference_mode():
            hidden = self.model.embeddings(rgb.permute(2, 0, 1)[None])
            for number, layer in enumerate(self.model.encoder.layer[: max(self.layers)], 1):
                hidden = layer(hidden)
                if number in self.layers:  # the first token stands for the whole image
                    kept.append(torch.layer_norm(hidden[0, 1:], hidden.shape[-1:]))
            return torch.cat(kept, dim=-1).cpu().numpy()


def load_backbone(name: str, layers: tuple[int, ...], device: str) -> Backbone:
    """A backbone from the Hugging Face hub or a folder, loaded once per process."""
    with _loading:
        return _cached_backbone(name, layers, device)


_cached_backbone = lru_cache(maxsize=2)(Backbone)


def _pretrained(name: str) -> Any:
    transformers.utils.logging.disable_progress_bar()
    try:
        is_here = Path(name).is_dir() or try_to_load_from_cache(name, "model.safetensors")
        model = transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, local_files_only=bool(is_here)
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot load the backbone {name} ({str(error).splitlines()[0][:120]})\n"
            "Connect to huggingface.co once, or set the parameter backbone to a folder holding it."
        ) from None
    if model.config.model_type != "dinov2":
        raise InputError(
            f"the backbone must be a DINOv2 model; {name} is {model.config.model_type}"
        )
    return model


def _windows(cells: int) -> list[tuple[int, int]]:
    count = -(-cells // WINDOW_CELLS)
    return [(cells * part // count, cells * (part + 1) // count) for part in range(count)]
