"""The page of `golfsim serve`. The browser keeps each game and draws what it is sent; the rules stay here."""
