"""Early vision: arrays in, arrays out."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
