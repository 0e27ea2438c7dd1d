"""Measuring results: error rates, comparisons, plots and reports."""
