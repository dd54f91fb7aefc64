"""Large runs: chunks on threads, their statistics, records, and comparisons of agents."""
