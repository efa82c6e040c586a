"""Plain sentences about saved results. They describe association, never cause."""
