"""Advice on a position, and the grading of a record."""
