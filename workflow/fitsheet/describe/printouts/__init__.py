"""What R prints, as lines of text in which each result can be left blank."""
