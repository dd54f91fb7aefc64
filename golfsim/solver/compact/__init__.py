"""Games too large for a table of every position, such as six-card Golf, whose 6 * 10^10 would take 600 GB.

Only two 16-bit numbers are kept for each pair of grids, and neither depends on the top discard:

- `stock`: the mover's margin on drawing from the stock.
- `blind`: the margin of a player who has just replaced a face-down card, before that card is seen.

The value of a take is searched for when it is needed, in `takes`. Cards never turn back down, so the pairs fall into
blocks by their two counts of face-down cards, and each block needs only those with fewer.
"""
