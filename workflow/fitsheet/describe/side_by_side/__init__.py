"""Several models in one table, as a paper prints them."""
