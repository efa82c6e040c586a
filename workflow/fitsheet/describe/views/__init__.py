"""What a template sees of models, comparisons, simulations and artifacts. docs/templates.md lists it."""
