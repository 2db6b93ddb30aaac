"""Bayesian co-clustering of time courses (Heard et al. 2005)."""
