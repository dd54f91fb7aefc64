"""Counter-based randomness, and drawing from the stock.

A deal has two 64-bit keys, made from the seed and its number: one for its cards and one for the
agents' noise. Nothing else feeds them, so a hole is the same in any lane, thread or run.
"""

import hashlib
from typing import TypeVar

from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import I8, I64, U8, U32, Mask, Struct, any_lane, i8, u8, u32, where
from golfsim.engine.state import NONE, Block

GOLDEN = 0x9E3779B9  # the step between counters: 2**32 over the golden ratio
_GOLDEN_64 = 0x9E3779B97F4A7C15 - 2**64
_NO_PICK = 254  # only a full deck could have a card at this place, and its lane is being dealt

Bits = TypeVar("Bits", int, I64)


class Seeds(Struct):
    cards: int
    noise: int


def stream_seed(seed: int | str, stream: str) -> int:
    """64 bits for one use of a seed. They tell nothing of those for another use."""
    return int.from_bytes(hashlib.blake2b(f"{stream} {seed}".encode(), digest_size=8).digest(), "little", signed=True)


@inline
def mix64(bits: Bits) -> Bits:
    """The SplitMix64 finaliser, a bijection that scrambles every bit. The masks make its shifts unsigned."""
    bits = (bits ^ (bits >> 30) & (2**34 - 1)) * (0xBF58476D1CE4E5B9 - 2**64)
    bits = (bits ^ (bits >> 27) & (2**37 - 1)) * (0x94D049BB133111EB - 2**64)
    return bits ^ (bits >> 31) & (2**33 - 1)


@kernel
def key_lanes(block: Block, lanes: Mask, seeds: Seeds) -> None:
    """Gives these lanes the keys of their deals."""
    spaced = block.deal * _GOLDEN_64
    for key, seed in ((block.stock_key, seeds.cards), (block.noise_key, seeds.noise)):
        bits = mix64(spaced + seed)
        key[0] = where(lanes, u32(bits), key[0])
        key[1] = where(lanes, u32(bits >> 32), key[1])


@inline
def random_bits(counter: U32, key: U32) -> U32:
    """A keyed hash. `counter` starts at the other half of the key, and steps by `GOLDEN`."""
    bits = (counter ^ (counter >> 16)) * 0x21F0AAAD
    bits = (bits ^ (bits >> 15) ^ key) * 0x735A2D97
    bits = (bits ^ (bits >> 15)) * 0x846CA68B
    return bits ^ (bits >> 16)


@inline
def below(bits: U32, limit: U8) -> U8:
    """A number under `limit`. Each has the same chance, to within one part in 2**24."""
    return u8(((bits >> 8) * u32(limit)) >> 24)


@inline
def noise(block: Block, seat: int, purpose: U32) -> U32:
    """Bits that are fresh for each seat, turn and purpose (under 256), and unrelated to the cards."""
    occasion = (u32(block.turns[seat]) << 11) | (purpose << 3) | seat
    return random_bits(block.noise_key[0] + occasion * GOLDEN, block.noise_key[1])


@inline
def stock_size(rules: Rulebook, block: Block) -> U8:
    return block.stock[rules.ranks - 1]


@kernel
def draw(rules: Rulebook, block: Block, lanes: Mask) -> I8:
    """Takes the next card out of the stock."""
    pick = below(random_bits(block.stock_key[0], block.stock_key[1]), stock_size(rules, block))
    if any_lane(lanes & (block.forced != NONE)):
        lower = u8(0)
        for rank in range(rules.ranks):
            pick = where((block.forced == rank) & (block.stock[rank] > lower), lower, pick)
            lower = block.stock[rank]
        block.forced = where(lanes, NONE, block.forced)
    card = remove_from_stock(rules, block, where(lanes, pick, _NO_PICK))
    block.stock_key[0] += where(lanes, u32(GOLDEN), 0)
    return card


@kernel
def nth_card(rules: Rulebook, block: Block, lanes: Mask, dealt: int) -> I8:
    """What `draw` gives after so many cards of a full deck. It is quicker, and leaves the counter to the caller."""
    bits = random_bits(block.stock_key[0] + dealt * GOLDEN, block.stock_key[1])
    pick = below(bits, u8(rules.cards - (0 if rules.endless else dealt)))
    return remove_from_stock(rules, block, where(lanes, pick, _NO_PICK))


@inline
def remove_from_stock(rules: Rulebook, block: Block, pick: U8) -> I8:
    """Removes the card at a place in the sorted stock, and gives its rank. An endless stock keeps it."""
    card, needed = i8(rules.ranks), pick + 1  # as x86 is quicker to compare with >= than with >
    if rules.endless:
        for rank in range(rules.ranks):
            card -= i8(block.stock[rank] >= needed)
        return card
    for rank in range(rules.ranks):
        reached = block.stock[rank] >= needed
        block.stock[rank] -= u8(reached)
        card -= i8(reached)
    return card
