"""The Python half of the R package: conversions round bioclust's API, and no statistics."""

from bioclust_r.relay import call

__all__ = ["call"]
