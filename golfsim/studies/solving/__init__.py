"""`solve`: a game's exact value, each agent's loss against perfect play, and exactly when to close."""
