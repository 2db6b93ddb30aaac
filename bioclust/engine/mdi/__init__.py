"""Multiple Dataset Integration (Kirk et al. 2012)."""
