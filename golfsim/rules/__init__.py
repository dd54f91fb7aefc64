"""The rule set as validated data, its presets, and the notation for grids, slots and moves."""
