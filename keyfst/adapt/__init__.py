"""Mixing a person's or a field's text into a finished model, without that model's corpus."""

from keyfst.adapt.procedure import Adapted
from keyfst.adapt.words import adapt

__all__ = ["Adapted", "adapt"]
