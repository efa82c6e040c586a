"""The random orders of options and the picks from pools. An issued paper keeps those that it had."""

import re
from collections.abc import Mapping, Sequence

from fitsheet import files
from fitsheet.document.builder import Builder
from fitsheet.document.layout import Layout, Pool


class Shuffles:
    """Decides the random orders of one copy. Each follows from the seed and its place, until it is issued."""

    def __init__(self, builder: Builder, seed: Sequence[str | int], issued: Layout) -> None:
        self.builder = builder
        self.seed = list(seed)
        self.issued = issued

    def order(self, made: Layout, n: int, number: str, text: str) -> list[int]:
        """Return an order of `n` options in the question with this number and text, and add it to `made`."""
        place = self._next_place("shuffle", number)
        order = self.issued.orders.get(place, [])
        if len(order) != n:
            seeded_by = self._former_place("shuffle", text) or place
            order = sorted(range(n), key=lambda index: files.digest(self.seed, seeded_by, index))
        made.orders[place] = order
        return list(order)

    def pick(
        self, made: Layout, texts: Mapping[str, str], count: int, shuffle: bool, number: str
    ) -> list[str | None]:
        """Return the names of `count` members of a pool, in order, and add the pool to `made`.

        `texts` has the text of each member by name. None stands for an issued member that has been struck.
        """
        place = self._next_place("picks", number)
        ranked = self._ranked(texts, number)
        if place in self.issued.pools:
            picks = _as_issued(self.issued.pools[place].picks, ranked, count)
        else:
            picks = ranked[:count] if shuffle else [name for name in texts if name in ranked[:count]]
        made.pools[place] = Pool({name: words_hash(text) for name, text in texts.items()}, picks)
        return [name if name in texts else None for name in picks]

    def _ranked(self, texts: Mapping[str, str], number: str) -> list[str]:
        """The names of a pool's members in a random order."""
        places = {name: self._next_place("pool", number) for name in texts}
        former = {name: self._former_place("pool", text) for name, text in texts.items()}
        all_former = {place for place, _words in self.issued.former_places if place.startswith("pool")}
        unclaimed = all_former - set(former.values())

        def rank(name: str) -> tuple[bool, str]:
            was_added_since = bool(all_former) and not former[name] and places[name] not in unclaimed
            return was_added_since, files.digest(self.seed, former[name] or places[name])

        return sorted(texts, key=rank)

    def _next_place(self, kind: str, number: str) -> str:
        here = f"{kind} {number}"
        self.builder.counts[here] += 1
        return f"{here} {self.builder.counts[here]}"

    def _former_place(self, kind: str, text: str) -> str | None:
        """The place under which 0.2.0 recorded exactly these words. Repeats of them are taken in order."""
        if not self.issued.former_places:
            return None
        words = _words(text)
        places = [
            place for place, then in self.issued.former_places if place.startswith(kind) and then == words
        ]
        repeats = f"{kind} worded {words}"
        earlier = self.builder.counts[repeats]
        self.builder.counts[repeats] += 1
        return places[earlier] if earlier < len(places) else None


def words_hash(text: str) -> str:
    """Return a hash of a text's words, which the order of its options leaves alone."""
    return files.digest(_words(text))


def _words(text: str) -> str:
    return " ".join(sorted(set(re.findall(r"\w+", text.casefold()))))


def _as_issued(issued: list[str], ranked: list[str], count: int) -> list[str]:
    """The issued picks, with fewer or more if the pool now asks for another count."""
    surplus = [name for name in issued if name in ranked][count:]
    unpicked = [name for name in ranked if name not in issued]
    extra = unpicked[: max(count - len(issued), 0)]
    return [name for name in issued if name not in surplus] + extra
