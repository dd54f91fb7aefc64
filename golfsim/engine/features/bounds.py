"""How far a score can lie from 0."""

from golfsim.rules.model import Rules


def strokes_bound(rules: Rules) -> int:
    """No hole's strokes lie further from 0."""
    bonuses = abs(rules.match_score) * rules.slots + sum(map(abs, rules.multi_match.values())) * rules.columns
    most_turns = rules.turn_cap + 1  # the cap does not stop a last lap
    grid = rules.slots * max(map(abs, rules.values.values())) + bonuses + rules.peek_cost * most_turns
    return grid + (abs(rules.penalty) if isinstance(rules.penalty, int) else grid)
