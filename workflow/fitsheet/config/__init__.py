"""A project's config file: its schema and its loader."""
