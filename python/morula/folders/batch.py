"""Running a command on each of many inputs, so that one that fails does not stop the others."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

from morula.errors import MorulaError
from morula.progress import WARNING, Progress

Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcomes(Generic[Result]):
    """What became of each input, by its name and in the order given."""

    done: dict[str, Result]
    errors: dict[str, MorulaError]

    @property
    def failed(self) -> dict[str, str]:
        """The message for each input that failed."""
        return {name: str(error) for name, error in self.errors.items()}

    def require_any(self, things: str, verb: str) -> None:
        """Raise the first error if every input failed. `things` and `verb` are such as "scans" and "segmented"."""
        if self.errors and not self.done:
            first, *others = self.errors.values()
            if not others:
                raise first
            raise MorulaError(f"None of the {len(self.errors)} {things} could be {verb}. {first}") from first


def run_each(
    names: Iterable[str], run: Callable[[str], Result], *, at_once: int = 1, fatal: tuple[type[Exception], ...] = ()
) -> Outcomes[Result]:
    """Call `run` with each name, in `at_once` threads. A `fatal` error is no fault of one input, and stops them all."""
    outcomes = Outcomes[Result]({}, {})

    def attempt(name: str) -> tuple[str, Result | MorulaError]:
        try:
            return name, run(name)
        except fatal:
            raise
        except MorulaError as error:
            # The traceback would keep that input's images in memory while the others run.
            error.__cause__ = error.__context__ = None
            return name, error.with_traceback(None)
        except OSError as error:
            return name, MorulaError(str(error))
        except MemoryError:
            return name, MorulaError("There is not enough memory for it.")

    with ThreadPoolExecutor(at_once) as threads:
        # Ctrl-C reaches the main thread alone, so one input at a time runs there.
        for name, outcome in (threads.map if at_once > 1 else map)(attempt, names):
            if isinstance(outcome, MorulaError):
                outcomes.errors[name] = outcome
            else:
                outcomes.done[name] = outcome
    return outcomes


def progress_of(name: str, progress: Progress) -> Progress:
    """Put an input's name before each of its tasks and warnings."""

    def named(task: str, done: int, total: int) -> None:
        kind = WARNING if task.startswith(WARNING) else ""
        progress(f"{kind}{name}: {task.removeprefix(kind)}", done, total)

    return named
