"""Exact sums, and the estimates and intervals that follow from them."""
