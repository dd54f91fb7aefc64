"""Where each fact about a position enters a learned agent's network.

Stored weights depend on these places, so they are part of the weights' format.
"""

import itertools

from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS

# A card's mark is its rank if it is face up, and otherwise one of these.
KNOWN = MAX_RANKS  # plus the rank of a face-down card that the mover knows
UNKNOWN, SECRET, LAID, GONE = range(2 * MAX_RANKS, 2 * MAX_RANKS + 4)  # only its owner knows a secret or laid card
# The mover has no secrets from itself, so its own grid uses those two marks for a card that it is about to see.
PEEKING, TURNING = SECRET, LAID
MARKS = GONE + 1
PAIRS = MARKS * (MARKS + 1) // 2  # of marks, in either order

# What comes after a move. Each stage has its own output.
STAGES = 6
TO_DRAW, TO_FLIP, TO_KNOCK, PLAYED, CLOSED, LAST_LAP = range(STAGES)

TURNS_COUNTED = 16
_CARD = MAX_RANKS + 1  # a rank, or none
_COUNT = MAX_SLOTS + 1
_TOKEN_KINDS = (
    PAIRS, PAIRS, MAX_PLAYERS + 1, MAX_PLAYERS + 1, _COUNT, _COUNT, TURNS_COUNTED, _CARD, _CARD,
    STAGES, _COUNT * (_COUNT + 1) // 2, _CARD, _CARD,
)  # fmt: skip
# The first token of each kind. "Their" means the next player's.
(
    MY_PAIR, THEIR_PAIR, PLAYERS, CLOSER, THEIR_FACE_DOWN, FEWEST_FACE_DOWN, THEIR_TURNS, THEIR_TAKE, THEIR_DISCARD,
    STAGE, MY_FACE_DOWN, TOP, DRAWN, TOKENS,
) = itertools.accumulate(_TOKEN_KINDS, initial=0)  # fmt: skip

OTHER_TOKENS = len(_TOKEN_KINDS) - 2  # an afterstate has one of each kind, besides its pairs
MOVE_NUMBERS = 5  # which come first
TABLE_NUMBERS = 9  # followed by one for each rank
NUMBERS = MOVE_NUMBERS + TABLE_NUMBERS + MAX_RANKS
