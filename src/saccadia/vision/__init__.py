"""Early vision: arrays in, arrays out."""
