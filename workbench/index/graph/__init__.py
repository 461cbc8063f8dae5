"""Who uses what: the definitions that a name means, their calls and uses, and their dependents."""
