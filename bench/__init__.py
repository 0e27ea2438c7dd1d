"""Benchmarks. Run them as `python -m bench SHARED [NAME...]`."""
