"""The page of `golfsim serve`. The browser draws what it is sent. The rules, and all that is kept, stay here."""
