"""What the statistics save and everything later reads, at full precision. None means undefined."""
