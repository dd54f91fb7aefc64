"""Strategy cards: `chart` and `numbers` are the data, `settings` and `moves` play it, and `wording` says it."""
