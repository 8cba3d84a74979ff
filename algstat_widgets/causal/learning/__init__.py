"""Structure learning from observational data: constraint-, score- and order-based."""
