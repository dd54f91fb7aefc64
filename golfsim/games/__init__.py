"""The public faces of the engine's batch."""
