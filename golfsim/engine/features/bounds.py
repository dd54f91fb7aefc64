"""How far a score can lie from 0. Stored checkpoints and the observation's space depend on the exact figure."""

from golfsim.engine.rulebook import squares_of
from golfsim.rules.model import Rules


def strokes_bound(rules: Rules) -> int:
    """No hole's strokes lie further from 0."""
    cards = rules.slots * max(map(abs, rules.values.values()))
    matches = rules.slots * max(map(abs, [rules.match_score, *rules.match_values.values()]))
    shapes = rules.columns * sum(map(abs, rules.multi_match.values())) + len(squares_of(rules)) * abs(
        rules.square_bonus
    )
    fees = rules.peek_cost * (rules.turn_cap + 1)  # the cap does not stop a last lap
    grid = cards + matches + shapes + fees
    penalty = abs(rules.penalty) if isinstance(rules.penalty, int) else grid
    return grid + penalty + abs(rules.penalty_extra) + abs(rules.closer_bonus)
