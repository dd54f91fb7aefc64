"""Large runs: their chunks, on threads or a cluster, their checkpoints and their folders."""
