"""The agent that makes any legal move, each as likely as another."""

from golfsim.agents.base import CompiledAgent
from golfsim.engine.chance import below
from golfsim.engine.jit import kernel
from golfsim.engine.legality import find_legal
from golfsim.engine.policy import Policy, Settings
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import NOISE, Sight
from golfsim.engine.simd import I8, U32, Memory, at, i8, u8, where
from golfsim.engine.state import SLOT
from golfsim.rules.model import Rules


class Random(CompiledAgent):
    default_holes = 2_000_000

    def compile(self, rules: Rules, players: int) -> Policy:
        return Policy(decide, Memory(Settings), NOISE)


def decide(rules_address: int, sight_address: int, settings_address: int) -> None:
    sight = at(Sight, sight_address, 0)
    sight.action = random_move(at(Rulebook, rules_address, 0), sight, sight.noise)


@kernel
def random_move(rules: Rulebook, sight: Sight, bits: U32) -> I8:
    find_legal(rules, sight)
    choices = u8(0)
    for action in range(SLOT + rules.slots):
        choices += u8(sight.legal[action])
    pick = below(bits, choices)
    move = i8(0)
    for action in range(SLOT + rules.slots):
        move = where(sight.legal[action] & (pick == 0), action, move)
        pick -= u8(sight.legal[action])
    return move
