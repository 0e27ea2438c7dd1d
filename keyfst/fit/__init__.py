"""Learning spatial parameters and weights from logs with references."""

from keyfst.fit.procedure import Sample, fit

__all__ = ["Sample", "fit"]
