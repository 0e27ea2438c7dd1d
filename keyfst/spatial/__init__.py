"""Layouts, and how fingers miss their keys."""
