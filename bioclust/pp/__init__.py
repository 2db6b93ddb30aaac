"""Preprocessing: from counts and levels to values that the models suit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
