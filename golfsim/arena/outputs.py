"""The files that each kind of run writes in its folder."""

SIMULATION = ("summary.csv", "distribution.csv", "scores.png")
PARQUET = "holes.parquet"
COMPARISON = ("summary.csv",)
TOURNAMENT = ("agents.csv", "pairs.csv", "ranking.png", "pairs.png")
SWEEP = ("sweep.csv", "sweep.png")
