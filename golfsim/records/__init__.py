"""Records of every move: the format, replay and narration."""
