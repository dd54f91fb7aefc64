"""Where each fact about a position enters a learned agent's network.

Stored weights depend on these places, so they are part of the weights' format.
"""

import itertools

from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.moves import Phase

# A card's mark is its rank if it is face up, and otherwise one of these.
KNOWN = MAX_RANKS  # plus the rank of a face-down card that the mover knows
UNKNOWN, SECRET, LAID, GONE = range(2 * MAX_RANKS, 2 * MAX_RANKS + 4)  # only its owner knows a secret or laid card
# The mover has no secrets from itself, so its own grid uses those two marks for a card that it is about to see.
PEEKING, TURNING = SECRET, LAID
MARKS = GONE + 1
PAIRS = MARKS * (MARKS + 1) // 2  # of marks, in either order

# What comes after a move. Each stage has its own output.
STAGES = 7
TO_DRAW, TO_FLIP, TO_KNOCK, PLAYED, CLOSED, LAST_LAP, DRAWING = range(STAGES)
FORMAT_1_STAGES = DRAWING  # which has no token of its own, and shares that of TO_DRAW

TURNS_COUNTED = 16
_CARD = MAX_RANKS + 1  # a rank, or none
_COUNT = MAX_SLOTS + 1
_TOKEN_KINDS = (
    PAIRS, PAIRS, MAX_PLAYERS + 1, MAX_PLAYERS + 1, _COUNT, _COUNT, TURNS_COUNTED, _CARD, _CARD,
    FORMAT_1_STAGES, _COUNT * (_COUNT + 1) // 2, _CARD, _CARD,
)  # fmt: skip
# The first token of each kind. "Their" means the next player's.
(
    MY_PAIR, THEIR_PAIR, PLAYERS, CLOSER, THEIR_FACE_DOWN, FEWEST_FACE_DOWN, THEIR_TURNS, THEIR_TAKE, THEIR_DISCARD,
    STAGE, MY_FACE_DOWN, TOP, DRAWN, TOKENS,
) = itertools.accumulate(_TOKEN_KINDS, initial=0)  # fmt: skip

OTHER_TOKENS = len(_TOKEN_KINDS) - 2  # an afterstate has one of each kind, besides its pairs

_NUMBER_KINDS = (5, 7, 7, 5, 7, 5, 5, 4, 9, MAX_RANKS)
# The first number of each kind, which `numbers` names. They are in an order that lets each network read one run of a
# move's numbers and one of the table's, and leave out those that are 0 under its rules.
(
    STAKES, ODDS, CLASHES, SCORES, MY_COUNTS,  # of a move
    THEIR_COUNTS, RIVALS, OPPONENT_EVIDENCE, TABLE, SURPLUS, NUMBERS,
) = itertools.accumulate(_NUMBER_KINDS, initial=0)  # fmt: skip
MOVE_NUMBERS = THEIR_COUNTS
# The network counts cards by its tokens. Only the policy head, which has none, reads the two kinds of counts.
NETWORK_NUMBERS = [*range(MY_COUNTS), *range(RIVALS, SURPLUS)]
FORMAT_1_NUMBERS = [*range(SCORES, MY_COUNTS), *range(TABLE, NUMBERS)]

MOVE_KINDS = 9  # for the policy head: each action that names no slot, then a slot in each phase that has one

TOKEN_TRAITS = 147  # as `rule_features` gives them
RULE_TRAITS = 42
FORMAT_2_RULE_TRAITS = 37
NETWORK_INPUTS = TOKEN_TRAITS + len(NETWORK_NUMBERS) + RULE_TRAITS
POSITION_INPUTS = SURPLUS + len(Phase) + RULE_TRAITS  # of the policy head
MOVE_INPUTS = MOVE_NUMBERS + MOVE_KINDS
