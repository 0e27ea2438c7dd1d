"""Layouts, language rules, spatial parameters, models and samples."""
