"""Valuing the moves of a position: what the hidden cards may be, and how each move turns out in them."""
