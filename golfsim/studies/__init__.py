"""Questions of strategy. A study measures and gives tables, a template words them, and a chart draws them."""
