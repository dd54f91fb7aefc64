"""Valuing the moves of a position, by playouts on sampled cards or by counting every case."""
