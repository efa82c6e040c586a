"""Write the tree as a Word file: `writer` makes Pandoc's input, and `package` finishes Pandoc's output."""
