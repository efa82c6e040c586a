"""What moved between two runs of the same models, for a build's summary and for `fitsheet diff`."""
