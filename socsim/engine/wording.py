"""Puts numbers and labels into words. What a user wrote is only ever text: nothing in it is evaluated."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from socsim.engine.blocks import in_blocks, kernel
from socsim.engine.labelled import MISSING, Labelled, as_categories, code_type, text_of

Levels = Mapping[Any, str]
"""Words for the numbers from each threshold up to the next, or for each label."""

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d]\w*)\}")
# Before a small letter or a placeholder, a full stop is taken for that of an abbreviation.
SENTENCE_END = re.compile(r"\s*\n\s*|(?<=[\u3002\uff01\uff1f])\s*|(?<=[.!?\u061f\u0964])\s+(?=(\S))")


def placeholders(template: str) -> list[str]:
    """The names in braces, in order. Doubled braces stand for themselves."""
    return list(dict.fromkeys(name for name in PLACEHOLDER.findall(template) if name))


def fill(template: str, words: Mapping[str, str]) -> str:
    """Put the words in, in one pass, so that braces inside them are left alone.

    A sentence that would tell of a missing value is left out.
    """
    if MISSING in words.values():
        absent = {name for name, word in words.items() if word == MISSING}.intersection(placeholders(template))
        kept = [each for each in sentences_in(template) if absent.isdisjoint(placeholders(each))]
        template = " ".join(kept) if absent else template
    return PLACEHOLDER.sub(lambda found: words[found[1]] if found[1] else found[0][0], template)


def sentences_in(text: str) -> list[str]:
    """A text's sentences, in any language that marks their ends. A new line always starts one."""
    sentences, start = [], 0
    for gap in SENTENCE_END.finditer(text):
        if not (gap[1] and (gap[1].islower() or gap[1] == "{")):
            sentences.append(text[start : gap.start()].strip())
            start = gap.end()
    return list(filter(None, [*sentences, text[start:].strip()]))


def worded(value: Any, levels: Levels | None) -> str | Labelled:
    """The words for one value, or for each row's."""
    if isinstance(value, str):
        return levels.get(value, value) if levels else value
    if not isinstance(value, Labelled) and np.ndim(value) == 0:
        if not levels:
            return text_of(value)
        single = in_levels(np.array([value]), levels)
        return single.labels[single.codes[0]]
    if isinstance(value, Labelled):
        return Labelled(value.codes, [(levels or {}).get(label, label) for label in value.labels])
    return in_levels(np.asarray(value), levels) if levels else as_categories(np.asarray(value))


def in_levels(numbers: np.ndarray, levels: Levels) -> Labelled:
    """The lowest level also takes whatever lies beneath its threshold. What is missing stays so."""
    thresholds = sorted(levels)
    # In the values' own precision, or a float32 0.7 would fall short of the threshold 0.7.
    edges = np.array(thresholds[1:], numbers.dtype if numbers.dtype.kind == "f" else np.float64)
    codes = np.zeros(len(numbers), code_type(len(thresholds) + 1))  # type: ignore[var-annotated]
    in_blocks(_count_edges_passed, len(numbers), numbers, edges, codes)
    labels = [levels[threshold] for threshold in thresholds]
    if numbers.dtype.kind == "f" and (is_missing := np.isnan(numbers)).any():
        codes[is_missing] = len(labels)
        labels.append(MISSING)
    return Labelled(codes, labels)


@kernel
def _count_edges_passed(start: int, stop: int, numbers: np.ndarray, edges: np.ndarray, codes: np.ndarray) -> None:
    numbers, codes = numbers[start:stop], codes[start:stop]
    for edge in edges:
        for row in range(len(numbers)):
            codes[row] += numbers[row] >= edge
