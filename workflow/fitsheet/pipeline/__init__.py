"""The jobs of a project, the step that each runs, and what runs them."""
