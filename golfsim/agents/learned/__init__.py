"""The agent that learnt by playing itself. `one_ply` has how it chooses, and `afterstate` what it is shown."""
