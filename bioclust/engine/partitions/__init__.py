"""Summaries of sampled partitions."""
