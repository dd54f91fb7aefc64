"""Questions about strategy, each answered with tables, figures and a report."""
