"""The measurements and experiments of Raj et al. 2005."""

from saccadia.lazy import offer_submodules

offer_submodules(__name__)
