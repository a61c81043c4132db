"""A user's file, whether on disk or uploaded."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import BinaryIO

# Some twenty million rows. Parsing takes several times a file's size in memory.
MAX_BYTES = 2 * 10**9

Source = str | os.PathLike[str] | bytes | bytearray | memoryview


@dataclass(frozen=True)
class File:
    """A file on disk stays there, since pandas reads a path in parallel. `suffix` is in lower case."""

    contents: Path | bytes
    suffix: str

    def open(self) -> BinaryIO:
        return self.contents.open("rb") if isinstance(self.contents, Path) else BytesIO(self.contents)

    def open_text(self, encoding: str) -> TextIOWrapper:
        return TextIOWrapper(self.open(), encoding)

    def read(self) -> bytes:
        return self.contents.read_bytes() if isinstance(self.contents, Path) else self.contents


@contextmanager
def opened(source: Source, name: str | None) -> Iterator[File]:
    """The file, unzipped. Any failure inside the block becomes a ValueError that names it."""
    name = name or ("the upload" if isinstance(source, bytes | bytearray | memoryview) else os.fspath(source))
    try:
        yield _file(source, Path(name.lower()))
    except UnicodeError as error:
        raise ValueError(
            f"Cannot read {name}: {error}. If it is text, set `encoding`: Excel saves 'cp1252' or 'utf-16'."
        ) from error
    except OSError as error:
        raise ValueError(
            f"Cannot read {name}: {error.strerror or error}. Check the path and the file."
        ) from error
    except (MemoryError, Warning):
        raise
    except ValueError as error:
        raise ValueError(f"Cannot read {name}: {error}") from error
    except Exception as error:  # each format's library fails in its own ways
        raise ValueError(
            f"Cannot read {name}: {error} ({type(error).__name__}). "
            "It may be damaged, or not in the format that its name says."
        ) from error


def _file(source: Source, name: Path) -> File:
    if isinstance(source, bytes | bytearray | memoryview):
        file = File(bytes(source), name.suffix)
    else:
        path = Path(source).expanduser()
        file = File(path if path.is_file() else path.read_bytes(), name.suffix)  # a pipe reads only once
    if file.suffix == ".gz":
        with file.open() as packed:
            file = File(gzip.GzipFile(fileobj=packed).read(MAX_BYTES + 1), name.with_suffix("").suffix)
    size = file.contents.stat().st_size if isinstance(file.contents, Path) else len(file.contents)
    if not size:
        raise ValueError("it is empty. Export or download it again.")
    if size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES / 1e9:g} GB. Keep fewer rows or columns.")
    return file
