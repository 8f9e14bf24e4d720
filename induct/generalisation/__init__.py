"""How well a learner will do on new data: estimates from rows set aside, and the capacity of a grammar."""
