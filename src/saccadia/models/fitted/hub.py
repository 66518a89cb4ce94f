"""The files of pretrained networks."""

import logging
from pathlib import Path

from saccadia.errors import InputError


def published_file(network: str, revision: str | None, name: str) -> Path:
    """A file of a network in a folder or on the Hugging Face hub, downloaded once, with a bar."""
    if Path(network).is_dir():
        if not (path := Path(network, name)).is_file():
            raise InputError(f"cannot load the backbone {network}: it holds no {name}")
        return path
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(network, name, revision=revision)
        if not isinstance(found, str):
            from huggingface_hub import hf_hub_download

            logging.getLogger(__name__).info("Downloading %s of %s, once.", name, network)
            found = hf_hub_download(network, name, revision=revision)
    except Exception as error:  # the hub's client raises its own HTTP library's errors
        raise InputError(
            f"cannot load the backbone {network} ({str(error).splitlines()[0][:120]})\n"
            "Connect to huggingface.co once, or set the parameter backbone to a folder holding it."
        ) from None
    return Path(found)
