import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_and_show
from golfsim.cli.study import AgentOption, HolesOption, show_report


def card(
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: options.PlayersOption = 2,
    agent: AgentOption = None,
    holes: HolesOption = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Make a printable page of strategy for a rule set."""
    from golfsim.studies.request import request

    asked = request("card", options.load_rules(rules, settings), players, agent, holes, seed, threads, out, overwrite)
    arguments = options.run_arguments(asked.config, seed, cluster)
    run_and_show(
        "Studying",
        lambda progress: golfsim.card(
            **arguments, agent=agent, holes=holes, out=out, overwrite=overwrite, progress=progress
        ),
        lambda report: show_report(report, out and out / "card.html"),
        as_json,
        resumable=out is not None,
    )
