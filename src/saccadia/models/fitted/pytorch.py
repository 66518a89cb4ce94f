"""PyTorch, which only fitting and a GPU need."""

import os

from saccadia.errors import InputError

NEEDS_EXTRA = 'install Saccadia with its `deep` extra, as in `pip install ".[deep]"`'

try:
    import torch
except ImportError:
    raise InputError(f"fitting, and a device other than cpu, need PyTorch: {NEEDS_EXTRA}") from None

__all__ = ["NEEDS_EXTRA", "check_device", "torch"]

if hasattr(os, "register_at_fork"):  # OpenMP's threads do not survive a fork, and it would hang
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def check_device(device: str) -> torch.device:
    """A PyTorch device that works on this machine."""
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        cause = str(error).splitlines()[0][:100]
        raise InputError(f"cannot use the device {device!r} ({cause}); try cpu") from None
