"""Models: the file that builders write, and the mapped form that the search reads."""

from keyfst.model.loaded import Model

__all__ = ["Model"]
