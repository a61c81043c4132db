"""Work off the kernel's thread, where the newest request wins."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from time import monotonic

# A run shorter than this is finished and shown even if overtaken, so that a drag gives feedback.
PATIENCE_SECONDS = 0.3


class Worker:
    """Runs one job again and again, one run at a time.

    The job reads the controls when it runs. So a burst of requests needs only one run after the
    run in progress, and that run sees the newest values.
    """

    def __init__(self, job: Callable[[], None]) -> None:
        self._job = job
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="dashboard")
        self._tickets = count(1)
        self._requested = self._served = 0
        self._started = monotonic()

    @property
    def overtaken(self) -> bool:
        """Whether a request has come since the latest run began."""
        return self._requested != self._served

    @property
    def lagging(self) -> bool:
        """Whether the run in progress is both overtaken and slow."""
        return self.overtaken and monotonic() - self._started > PATIENCE_SECONDS

    def request(self) -> None:
        self._requested = next(self._tickets)
        self._thread.submit(self._run)

    def submit(self, task: Callable[[], None]) -> None:
        """Run a one-off task after the requests so far."""
        self._thread.submit(task)

    def wait(self) -> None:
        """Return once every request so far, and any that those runs made, has been served."""
        while self._thread.submit(lambda: self.overtaken).result():
            pass

    def _run(self) -> None:
        if self.overtaken:
            self._served, self._started = self._requested, monotonic()
            self._job()
