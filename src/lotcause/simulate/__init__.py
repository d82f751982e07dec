"""Simulated plants with planted faults, for the demo, tests and benchmarks."""
