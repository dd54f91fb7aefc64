"""The routes of a table before any game: its rules, its strategy card, and a position that is set up on it."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import Field, StringConstraints

from golfsim.advice.hints import searched_hint
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.wording import to_toml
from golfsim.studies.card_page import stylesheet
from golfsim.web import screens
from golfsim.web.house_rules import RuleChoice, check_table
from golfsim.web.inputs import Strict
from golfsim.web.limits import LONGEST_RULES_NAME
from golfsim.web.positions import position_screen, read_link, view_in
from golfsim.web.services import Services, Shared
from golfsim.web.setup import KEPT, Change, Setup, changed, setup_screen
from golfsim.web.store import Json

api = APIRouter()

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_RULES_NAME)]


class Named(Strict):
    name: Name


class NamedRules(RuleChoice, Named):
    replace: bool = False


class Table(RuleChoice):
    players: int = Field(ge=MIN_PLAYERS, le=MAX_PLAYERS, strict=False)


@api.post("/setup")
def setup(change: Change, services: Shared) -> Json:
    return _set_table(change, services)


def _set_table(change: Change, services: Services) -> Json:
    kept = {name: RuleChoice.model_validate(choice) for name, choice in services.store.rule_sets().items()}
    now = services.store.change_setup(lambda stored: changed(Setup.model_validate(stored), change, kept).model_dump())
    return setup_screen(Setup.model_validate(now), kept)


@api.post("/rules/keep")
def keep_rules(named: NamedRules, services: Shared) -> Json:
    if not (named.name and named.name.isprintable()):
        raise GolfError("Give these rules a name, such as your family's.")
    named.rules()
    services.store.keep_rule_set(named.name, named.model_dump(include={"preset", "settings"}), named.replace)
    return _set_table(Change(game=KEPT + named.name, settings=named.settings), services)


@api.post("/rules/delete")
def delete_rules(named: Named, services: Shared) -> Json:
    services.store.delete_rule_set(named.name)
    return _set_table(Change(), services)


@api.post("/rules/file")
def rule_file(choice: RuleChoice) -> Response:
    return Response(to_toml(choice.rules()), media_type="application/toml")


@api.get("/card")
def card(table: Annotated[Table, Query()], services: Shared) -> Response:
    return HTMLResponse(services.cards.page(table.rules(), table.players))


@api.get("/card.css")
def card_style() -> Response:
    return Response(stylesheet(), media_type="text/css")


@api.post("/card/state")
def card_state(table: Table, services: Shared) -> Json:
    return services.cards.state(table.rules(), table.players)


@api.post("/card/make")
def make_card(table: Table, services: Shared) -> Json:
    check_table(table.rules(), table.players)
    services.cards.make(table.rules(), table.players)
    return services.cards.state(table.rules(), table.players)


@api.post("/position")
def position(link: Json) -> Json:
    return position_screen(read_link(link))


@api.post("/position/advice")
async def advice(link: Json, request: Request, services: Shared) -> Json:
    def search() -> Json:
        view, _ = view_in(read_link(link))
        return screens.shown_hint(searched_hint(view, screens.search_config(view)), seat=0)

    return await services.search(request, search)
