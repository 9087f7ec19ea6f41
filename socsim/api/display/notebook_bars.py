"""Progress bars as one output of a cell, which is redrawn in place. They need no widget and no thread."""

import math
import time
from typing import Any

from socsim.api.display.page import as_html

SECONDS_BETWEEN_DRAWINGS = 0.25


class NotebookBars:
    """Like those in a terminal, they go when the work is done."""

    def __init__(self) -> None:
        self._bars: dict[str, tuple[str, int, int]] = {}
        self._output: Any = None
        self._started, self._drawn_at = time.monotonic(), -math.inf

    def say(self, text: str) -> None:
        """Show a line until the first bar moves."""
        self._show(text, as_html(text))

    def move(self, bar: str, text: str, done: int, total: int) -> None:
        """A bar goes once it is full."""
        self._bars[bar] = (text, done, total)
        bars = [(text, done, total) for text, done, total in self._bars.values() if done < total]
        if not bars:
            self.close()
        elif (now := time.monotonic()) - self._drawn_at >= SECONDS_BETWEEN_DRAWINGS:
            self._drawn_at, after = now, f", after {now - self._started:.0f} s"
            self._show(
                "\n".join(text + after for text, _, _ in bars),
                "<br>".join(
                    f'<progress value="{done}" max="{total}"></progress> {as_html(text + after)}'
                    for text, done, total in bars
                ),
            )

    def close(self) -> None:
        """Leave nothing behind."""
        if self._output is not None:
            self._output.update({"text/plain": "", "text/html": ""}, raw=True)

    def _show(self, text: str, html: str) -> None:
        from IPython.display import display

        forms = {"text/plain": text, "text/html": html}
        if self._output is None:
            self._output = display(forms, raw=True, display_id=True)
        else:
            self._output.update(forms, raw=True)
