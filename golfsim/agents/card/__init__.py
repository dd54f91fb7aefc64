"""Strategy cards: `numbers` is the data, `moves` plays it, and `wording` says it."""
