"""From what students handed in, and the papers that they were given, to their marks."""
