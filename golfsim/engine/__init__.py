"""The game as Numba kernels that play one hole in each SIMD lane. It knows no particular agent."""
