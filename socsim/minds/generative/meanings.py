"""The embedding of each distinct text that anyone remembers. A text is embedded when a recall first needs it."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

Embed = Callable[[Sequence[str]], np.ndarray]


class Meanings:
    """Nothing here is state: after a resume it is filled again, from the recorded answers."""

    def __init__(self, embed: Embed) -> None:
        self.embed = embed
        self._numbers: dict[str, int] = {}
        self._texts: list[str] = []
        self.vectors = np.zeros((0, 0), np.int8)
        self.lengths = np.zeros(0)
        """Zero for a text that has not been embedded."""

    def number(self, texts: Iterable[str]) -> list[int]:
        """The row of each text."""
        numbers = []
        for text in texts:
            numbers.append(number := self._numbers.setdefault(text, len(self._texts)))
            if number == len(self._texts):
                self._texts.append(text)
        if len(self.lengths) < len(self._texts):
            self.lengths = _grown(self.lengths, (2 * len(self._texts),))
        return numbers

    def known(self, text: str) -> int:
        """The row of a text, or -1 if nobody remembers it."""
        return self._numbers.get(text, -1)

    def prepare(self, missing: np.ndarray, queries: Sequence[str]) -> np.ndarray:
        """Embed, in one batch, some rows and the queries. Returns the queries' vectors."""
        vectors = self.embed([*(self._texts[number] for number in missing.tolist()), *queries])
        if len(self.vectors) < len(self.lengths):
            self.vectors = _grown(self.vectors, (len(self.lengths), vectors.shape[1]))
        self.vectors[missing] = new = vectors[: len(missing)]
        self.lengths[missing] = np.sqrt(np.maximum(np.square(new, dtype=np.int32).sum(axis=1), 1))
        return np.ascontiguousarray(vectors[len(missing) :])


def _grown(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    larger = np.zeros(shape, array.dtype)
    if len(array):
        larger[: len(array)] = array
    return larger
