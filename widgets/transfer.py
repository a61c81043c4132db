"""Files between the user's computer and the kernel, which may be on another machine."""

import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from anywidget import AnyWidget

from widgets.plot import STATIC


class Transfer(AnyWidget):
    """An upload button that can also hand the browser a download.

    Uploads come in pieces: ipywidgets' FileUpload sends one message, and Jupyter drops the
    connection on any message over 10 MB.
    """

    _esm = STATIC / "transfer.js"

    def __init__(self, on_upload: Callable[[Path], None]) -> None:
        super().__init__()
        self._on_upload = on_upload
        self._folder = TemporaryDirectory(prefix="workbench-uploads-")
        self.on_msg(self._receive)

    def as_uploaded(self, text: str) -> str:
        """`text`, with uploads called by their own names and not by those of the kernel's copies."""
        return text.replace(self._folder.name + os.sep, "")

    def download(self, name: str, contents: bytes) -> None:
        self.send({"name": name}, [contents])

    def _receive(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        # The reader goes by the file's name. A Windows path splits at both kinds of slash.
        path = Path(self._folder.name) / PureWindowsPath(message["name"]).name
        with path.open("wb" if message["first"] else "ab") as file:
            file.writelines(buffers)
        if message["last"]:
            self._on_upload(path)
