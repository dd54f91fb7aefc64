"""Training by self-play, and best responses. This is the only package that imports PyTorch."""
