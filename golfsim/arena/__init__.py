"""Simulations, comparisons, tournaments and sweeps."""
