from golfsim.cli import options
from golfsim.cli.output import say, show_json, show_table


def agents(as_json: options.JsonOption = False) -> None:
    """List the built-in agents and their parameters."""
    from golfsim.agents.catalogue import HABITS, agent_rows, parameter_rows

    listed = agent_rows()
    shared = parameter_rows(HABITS)
    if as_json:
        show_json({"agents": listed, "shared_parameters": shared})
        return
    show_table(["Agent", "How it plays"], [[row["name"], row["summary"]] for row in listed], text_columns=2)
    rows = []
    for owner, parameters in [*((row["name"], row["parameters"]) for row in listed), ("any agent", shared)]:
        unset = "tuned" if owner == "expert" else "off"
        for index, entry in enumerate(parameters):
            default = unset if entry["default"] is None else entry["default"]
            rows.append([owner if index == 0 else "", entry["name"], default, entry["meaning"]])
    show_table(["Agent", "Parameter", "Default", "Meaning"], rows, text_columns=4)
    say("Write them as greedy:knock_at=6,epsilon=0.1. Your own agent is a path: mine.py or mine.py:Name.")
