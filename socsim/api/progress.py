"""Shows a run's progress: bars in a terminal or a notebook, and a line now and then anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from rich import progress as bars
from rich.console import Console

from socsim.api.display.notebook_bars import NotebookBars

SECONDS_BETWEEN_LINES = 10.0


class Progress:
    """Announcements, such as a download, are always shown. The rest is shown if `show` is true."""

    def __init__(self, show: bool) -> None:
        # In a notebook, rich's bars need ipywidgets and a thread, and each line that it prints is an output of its own.
        in_notebook = Console().is_jupyter
        self._show, self._notebook = show and not in_notebook, NotebookBars() if show and in_notebook else None
        self._console = Console(
            stderr=True,
            markup=False,
            highlight=False,
            emoji=False,
            force_jupyter=False,
            force_terminal=False if in_notebook else None,
        )
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._steps_bar = self._bars.add_task("Steps", start=False)
        self._calls_bar = self._bars.add_task("Asking the model", visible=False)
        self._started = self._last_line = time.monotonic()
        self._where, self._steps, self._unit = "Step 0", 0, "Step"

    @contextmanager
    def showing(self, steps: int, unit: str = "Step") -> Iterator[None]:
        """Keep the bars up while a run goes on. A study's steps are whole runs."""
        self._steps, self._unit, self._where = steps, unit, f"{unit} 0"
        self._bars.reset(self._steps_bar, total=steps, description=f"{unit}s")
        if self._notebook:
            with closing(self._notebook):
                yield
        elif self._show and self._console.is_terminal:
            with self._bars:
                yield
        else:
            yield

    def stage(self, text: str) -> None:
        """Say what the run turns to now."""
        if self._notebook:
            self._notebook.say(text)
        elif self._show:
            self.note(text)

    def note(self, text: str) -> None:
        """Announce something."""
        self._console.print(text, soft_wrap=True)

    def confirm(self, question: str) -> bool:
        """Ask at the terminal, if someone is at one."""
        if not (sys.stdin and sys.stdin.isatty() and self._console.is_terminal):
            return False
        live = self._bars.live.is_started
        self._bars.stop()
        try:
            return self._console.input(f"{question} [y/N] ", markup=False, emoji=False).strip().lower() in ("y", "yes")
        except EOFError:
            return False
        finally:
            if live:
                self._bars.start()

    def stepped(self, step: int, date: object) -> None:
        """A step has ended."""
        self._bars.update(self._steps_bar, completed=step, description=str(date or f"{self._unit}s"))
        self._where = f"{self._unit} {step:,} of {self._steps:,}" + (f" ({date})" if date else "")
        if self._notebook:
            self._notebook.move("steps", self._where, step, self._steps)
        self._now_and_then(self._where, last=step == self._steps)

    def asked(self, done: int, total: int) -> None:
        """The model has answered part of a batch."""
        self._bars.update(self._calls_bar, completed=done, total=total, visible=done < total)
        answered = f"model has answered {done:,} of {total:,} new prompts"
        if self._notebook:
            self._notebook.move("calls", f"The {answered}", done, total)
        self._now_and_then(f"{self._where}: the {answered}", last=False)

    def _now_and_then(self, line: str, last: bool) -> None:
        now = time.monotonic()
        if self._show and not self._console.is_terminal and (last or now - self._last_line > SECONDS_BETWEEN_LINES):
            self._last_line = now
            self.note(f"{line}, after {now - self._started:.0f} s")
