"""The statistics. They return results with full precision and never format them."""
