"""A file or a frame as named columns of cells, before anything decides what they hold."""
