"""The agent that learnt by playing itself. Start with `decision`, its policy. `afterstate` has what it sees."""
