"""One model in each of several groups: the errors and contrasts that they share, and how they compare."""
