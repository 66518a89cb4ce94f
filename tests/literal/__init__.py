"""Slow, literal forms of the tuned kernels: oracles for the tests, baselines for benchmarks."""
