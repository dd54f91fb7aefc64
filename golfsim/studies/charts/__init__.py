"""Drawing tables. Each study has a module, whose `draw` yields its figures by name. `note` says how they were made."""
