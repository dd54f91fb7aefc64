"""Who plays in each study, and at which tables. Its checkpoint lasts while none of them changes."""

from contextlib import suppress
from typing import Any

from golfsim.agents.spec import Spec, parse_agent
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.runs.config import RunConfig
from golfsim.studies.claims.folklore import GAMES, OTHER_RULES
from golfsim.studies.lab import Lab, weaker_than
from golfsim.studies.leads import PENALTIES
from golfsim.studies.ranks import WITH_JOKERS

Seated = list[tuple[Spec, RunConfig]]


def seated_in(study: str, lab: Lab) -> Seated:
    seated = _without_opponents(study, lab)
    return seated + [(lab.against, table) for _, table in seated if lab.against]


def _without_opponents(study: str, lab: Lab) -> Seated:
    config, agent, stand_in = lab.config, lab.spec, lab.for_other_rules.spec
    weaker = weaker_than(agent)
    if study == "claims":
        games = [config] if lab.chosen_rules else [config.under(game) for game in GAMES.values()]
        varied = [seat for game in games for changes in OTHER_RULES for seat in _at([stand_in, weaker], game, changes)]
        return [(agent, game) for game in games] + varied
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    if study == "table":
        seated = [seat for players in sizes for seat in _at([agent, weaker], config, {}, players)]
        return seated + _at([stand_in], config, WITH_JOKERS)
    if study == "source":
        return [(agent, config)]
    # A card is played as basic plays its own, and is tuned against expert.
    seated = [(each, config) for each in (agent, lab.at_full_strength.spec, lab.expert, parse_agent("basic"))]
    if study == "knock":
        seated += [seat for players in sizes for seat in _at([agent], config, {}, players)]
        seated += [seat for changes in PENALTIES.values() for seat in _at([stand_in], config, changes)]
    return seated


def _at(agents: list[Spec], config: RunConfig, changes: dict[str, Any], players: int | None = None) -> Seated:
    with suppress(GolfError):  # the study leaves out a table that cannot be dealt
        table = config.under(Rules.load(config.rules, **changes), players)
        return [(agent, table) for agent in agents]
    return []
