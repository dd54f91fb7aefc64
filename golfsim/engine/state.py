"""What is on the table, for a block of holes with one in each lane."""

from golfsim.engine.simd import I8, I16, I32, I64, U8, U32, Mask, Struct, sized
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.moves import Action, Phase

NONE = -1  # no card, seat or action
HIGHEST_STARTS = -1  # as a starter: whoever shows the most strokes after the opening
WORST_CARD = 64  # strokes: more than any rules allow

# Plain ints, which kernels handle better than enums.
OPEN, DRAW, PLACE, FLIP, KNOCKING = map(int, Phase)
STOCK, TAKE, DISCARD, KNOCK, PASS, SLOT = map(int, Action)

# A lane's phase while it waits for no decision.
TO_DEAL, OVER, SCORED = range(len(Phase), len(Phase) + 3)

# The bits of a slot's status.
FACE_UP = 1
PUBLIC = 2  # everyone knows the card: it is face up, or came from the pile
LOOKED_AT = 4  # face down, and its owner has seen it
PLACED = 8  # face down, and its owner put it there
RESHUFFLED = 16  # face down, and drawn in private since the latest reshuffle
REMEMBERED = 32  # its owner knows it now. The only bit that others cannot see
# The top two bits mark a card that was drawn in private from the stock of an earlier reshuffle. Everyone knows what was
# in that stock, so cards with one mark can be mistaken only for each other. Three stocks are told apart at a time.
EARLIER = -64
EARLIER_MARKS = (64, -128, -64)
SHOWING = FACE_UP | PUBLIC | REMEMBERED

Grid = list[I8]


class Scores(Struct):
    """How each lane's hole came out."""

    closer: I8
    strokes: list[I32] = sized(MAX_PLAYERS)
    winners: U8  # a bit for each seat
    penalised: Mask


class Showdown(Scores):
    """All that scoring reads and writes."""

    fees: list[I16] = sized(MAX_PLAYERS)
    card: list[Grid] = sized(MAX_PLAYERS, MAX_SLOTS)


class Block(Showdown):
    """The whole state of 64 games. Only the engine reads or writes one."""

    phase: I8
    mover: I8
    looks: I8  # cards opened so far by the mover, or peeked at in this turn
    action: I8  # a move that was handed in. It overrules a policy, and a seat with none waits for it
    first_seat: I8  # where the deal and the opening begin
    starter: I8

    status: list[Grid] = sized(MAX_PLAYERS, MAX_SLOTS)
    stock: list[U8] = sized(MAX_RANKS)  # cards of this rank or a lower one. Their order is not fixed yet
    forced: I8  # the rank that the next draw must give, if the stock has it
    chosen: I16  # how many cards of a chosen stock are still to be drawn
    reshuffled: Mask
    # In a playout, a take uses up a random number too. Branches of one world then draw alike turn
    # by turn, so far less luck is left in the difference between them.
    in_step: Mask
    held: I8
    taken: Mask
    # A take is always followed by a discard, so nobody reaches deeper than the second card.
    # The rest of the pile is whatever is nowhere else.
    top: I8
    under: I8

    last_take: list[I8] = sized(MAX_PLAYERS)
    last_discard: list[I8] = sized(MAX_PLAYERS)
    # Where cards are private, the best that each player has passed up, which is what their history says of those cards.
    # Each is in strokes under `WORST_CARD`, so 0 is none.
    best_declined: list[I8] = sized(MAX_PLAYERS)  # of the top discards that they left
    best_thrown: list[I8] = sized(MAX_PLAYERS)  # of the cards that they had seen in private
    turns: list[I16] = sized(MAX_PLAYERS)
    takes: list[I16] = sized(MAX_PLAYERS)
    moves: I16  # in the hole's log, if one is kept

    deal: I64
    stock_key: list[U32] = sized(2)
    noise_key: list[U32] = sized(2)
    ticket: I32  # the game's place in the queue, or in the batch
    hole: I16  # of the game, from 0
    holes_left: I16
    totals: list[I32] = sized(MAX_PLAYERS)  # of the earlier holes
    capped: Mask  # whether any of those was
