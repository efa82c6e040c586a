"""From templates and saved results to a draft, and from a draft to HTML, PDF and question banks."""
