"""Benchmarks. Run one with `python3 scripts/dev.py bench NAME`."""
