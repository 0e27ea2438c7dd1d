"""A second pass: another language model chooses among the readings that the search found."""

from keyfst.rescore.protocol import Choice, Scorer
from keyfst.rescore.rescorer import Rescorer
from keyfst.spatial.parameters import Weights

__all__ = ["Choice", "Rescorer", "Scorer", "Weights"]
