"""Runs a notebook through papermill, in a kernel of this very interpreter."""

import os
from collections.abc import Mapping
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from workbench.reports.library import Notebook
from workbench.reports.running import ReportError

# Figures are stored as data, whatever renderer the user prefers, and progress bars stay out of the page.
ENVIRONMENT = {"PLOTLY_RENDERER": "plotly_mimetype", "TQDM_DISABLE": "1"}
KERNEL_OPTIONS = {
    "exec_lines": "__import__('workbench.reports.kernel')",
    "capture_fd_output": False,  # leaves a way to the terminal
    "log_level": "CRITICAL",  # the kernel logs the interrupt that ends it as an error
}
MAX_SOCKET_FOLDER = 90  # characters; a socket's whole path must fit in about 104
START_TIMEOUT = 300  # seconds; papermill's 60 is not enough on a busy machine


class OwnKernel(AsyncKernelManager):
    """Ignores installed kernels, since a user's "python3" may belong to another environment."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        # Socket files are private to the user, and parallel runs cannot race for them as they do for ports.
        self.folder = TemporaryDirectory()
        if os.name == "posix" and len(self.folder.name) < MAX_SOCKET_FOLDER:
            self.transport, self.ip = "ipc", f"{self.folder.name}/kernel"

    async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
        await super().cleanup_resources(restart)
        self.folder.cleanup()

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options, env=os.environ | ENVIRONMENT)


def execute(notebook: Notebook, parameters: Mapping[str, Any], progress: bool) -> Any:
    """The executed notebook. It runs in the current directory, so relative paths mean what the user meant."""
    try:
        return papermill.execute_notebook(
            nbformat.read(notebook.path, as_version=4),  # type: ignore[no-untyped-call]
            None,
            dict(parameters),
            kernel_name="python3",
            language="python",
            kernel_manager_class=OwnKernel,
            extra_arguments=[f"--IPKernelApp.{key}={value}" for key, value in KERNEL_OPTIONS.items()],
            progress_bar=progress and {"desc": notebook.name, "leave": False, "disable": None},
            start_timeout=START_TIMEOUT,
        )
    except papermill.PapermillExecutionError as error:
        cause = error.evalue if error.ename == "ValueError" else f"{error.ename}: {error.evalue}"
        raise ReportError(f"{notebook.name} stopped in code cell {error.exec_count}. {cause}") from error
    except DeadKernelError as error:
        raise ReportError(f"{notebook.name} stopped because its kernel died. Is memory short?") from error


def as_json(executed: Any) -> str:
    executed.metadata.papermill.update(input_path=None)  # else it holds a second copy of the notebook
    text: str = nbformat.writes(executed)  # type: ignore[no-untyped-call]
    return text
