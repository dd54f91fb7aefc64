"""Exact solutions of Golf for two players, with an endless pack and no private cards."""
