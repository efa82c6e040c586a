"""The means that Tukey's method compares."""

from fitsheet.results.base import Point, Result

# With more, the pairs would fill pages.
MOST_GROUPS = 24


class TermMeans(Result):
    """The mean in each group of a category or each cell of an interaction, in the order of R's TukeyHSD()."""

    term: str
    # For each group, its level of each of the term's categories.
    levels: list[list[str]]
    sizes: list[int]
    means: list[float]
    # The standard error of each difference, in the order of itertools.combinations.
    errors: list[float]
    # Whether the means and their errors differ from those of the groups' own rows.
    is_adjusted: bool
    # The numbers that are held at their means.
    held: Point
