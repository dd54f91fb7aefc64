"""One game as text or as a picture, showing what one seat knows. A finished hole is shown in full."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from golfsim.engine.batch import BatchState
from golfsim.engine.state import FACE_UP, LOOKED_AT, NONE, PUBLIC, REMEMBERED
from golfsim.records.narration import draw_grids
from golfsim.rules.cards import HIDDEN, card_name, join_grid
from golfsim.rules.moves import Phase

_CARD_WIDTH = 48
_CARD_HEIGHT = 64
_GAP = 8
_LINE = 24
_NARROWEST = 400
_FELT, _FACE, _KNOWN_BACK, _BACK, _INK = "#14532D", "#FFFFFF", "#BFDBFE", "#1E3A8A", "#111111"


class _Scene(NamedTuple):
    headings: list[str]
    grids: list[list[str]]
    top: str
    held: str
    caption: str


def render(mode: str | None, batch: BatchState, lane: int, seat: int) -> Any:
    if mode is None:
        return None
    scene = _scene(batch, lane, seat)
    if mode == "rgb_array":
        return _picture(scene, batch.rules.rows, batch.rules.columns)
    lines = draw_grids([join_grid(grid, batch.rules.columns) for grid in scene.grids], scene.headings)
    hand = f" In hand: {scene.held}." if scene.held else ""
    text = "\n".join([*lines, f"Pile: {scene.top or 'empty'}.{hand} {scene.caption}"]) + "\n"
    if mode == "ansi":
        return text
    print(text)
    return None


def _scene(batch: BatchState, lane: int, seat: int) -> _Scene:
    truth = batch.truth(np.array([lane]))
    players = batch.players
    ranks = batch.rules.ranks
    cards = truth.cards[0].tolist()
    status = truth.status[0].tolist()
    over = bool(truth.over[0])
    headings, grids = [], []
    for step in range(players):
        player = int(truth.first_seat[0] + step) % players
        known = REMEMBERED if player == seat else PUBLIC
        grids.append(
            [
                card_name(
                    card if over or bits & known else HIDDEN,
                    ranks,
                    over or bool(bits & FACE_UP),
                    bool(bits & LOOKED_AT),
                )
                for card, bits in zip(cards[player], status[player], strict=True)
            ]
        )
        marks = " (you)" * (player == seat) + " closed" * int(player == truth.closer[0])
        headings.append(f"Seat {step}{marks}" + (f": {truth.strokes[0, player]}" if over else ""))
    held = ranks[truth.held[0]] if truth.held[0] != NONE and truth.mover[0] == seat else ""
    caption = "The hole is over." if over else f"Phase: {Phase(truth.phase[0]).name.lower()}."
    return _Scene(headings, grids, "" if truth.top[0] == NONE else ranks[truth.top[0]], held, caption)


def _picture(scene: _Scene, rows: int, columns: int) -> NDArray[np.uint8]:
    across = min(len(scene.grids), 4)
    grid_width = max(columns * (_CARD_WIDTH + _GAP) + 3 * _GAP, _NARROWEST // 2)
    grid_height = _LINE + rows * (_CARD_HEIGHT + _GAP) + _GAP
    pile_height = _LINE + _CARD_HEIGHT + 2 * _GAP
    bottom = _GAP + -(-len(scene.grids) // across) * grid_height
    image = Image.new("RGB", (across * grid_width + 2 * _GAP, bottom + pile_height), _FELT)
    pen = ImageDraw.Draw(image)
    small = ImageFont.load_default(15)
    large = ImageFont.load_default(24)

    def card(x: int, y: int, name: str) -> None:
        rank = name.strip("()?")
        colour = _FELT if name in ("", "-") else _FACE if rank == name else _KNOWN_BACK if rank else _BACK
        pen.rounded_rectangle((x, y, x + _CARD_WIDTH, y + _CARD_HEIGHT), 6, colour, outline=_FACE)
        centre = (x + _CARD_WIDTH // 2, y + _CARD_HEIGHT // 2)
        pen.text(centre, "?" if name == "(?)" else rank * (name != "-"), _FACE if name == "(?)" else _INK, large, "mm")

    for number, (heading, grid) in enumerate(zip(scene.headings, scene.grids, strict=True)):
        left = 2 * _GAP + number % across * grid_width
        top = _GAP + number // across * grid_height
        pen.text((left, top), heading, _FACE, small)
        for slot, name in enumerate(grid):
            card(
                left + slot % columns * (_CARD_WIDTH + _GAP),
                top + _LINE + slot // columns * (_CARD_HEIGHT + _GAP),
                name,
            )
    for place, (label, name) in enumerate((("Pile", scene.top), ("In hand", scene.held))):
        pen.text((2 * _GAP + place * 2 * _CARD_WIDTH, bottom), label, _FACE, small)
        card(2 * _GAP + place * 2 * _CARD_WIDTH, bottom + _LINE, name)
    pen.text((2 * _GAP + 4 * _CARD_WIDTH, bottom + _LINE + _CARD_HEIGHT // 2), scene.caption, _FACE, small, "lm")
    return np.array(image)
