"""Question banks for Moodle and Canvas, from the same drafts as the paper sheets."""
