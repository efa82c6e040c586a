"""R-style formulas and filters, parsed by a fixed grammar. Nothing a user types is ever executed."""
