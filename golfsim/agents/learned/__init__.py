"""The agent that learnt by playing itself. `judgement` has how it chooses, and `afterstate` what it is shown."""
