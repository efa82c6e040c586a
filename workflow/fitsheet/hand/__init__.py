"""Work as a student does it: numbers that know how far honest rounding can move them."""
