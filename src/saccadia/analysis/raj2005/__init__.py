"""The measurements and experiments of Raj et al. 2005."""
