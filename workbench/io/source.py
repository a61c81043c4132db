"""A user's file, whether on disk or uploaded."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

# Some twenty million rows. Parsing takes several times a file's size in memory.
MAX_BYTES = 2 * 10**9

Source = str | os.PathLike[str] | bytes | bytearray | memoryview


@contextmanager
def opened(source: Source, name: str | None) -> Iterator[tuple[bytes, str]]:
    """The file's contents and lower-case suffix. Any failure inside the block is told as this file's."""
    name = name or ("the upload" if isinstance(source, bytes | bytearray | memoryview) else os.fspath(source))
    try:
        yield _contents(source, Path(name.lower()))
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


def _contents(source: Source, name: Path) -> tuple[bytes, str]:
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        path = Path(source).expanduser()
        _check_size(path.stat().st_size)
        data = path.read_bytes()
    if name.suffix == ".gz":
        data, name = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1), name.with_suffix("")
    _check_size(len(data))
    if not data:
        raise ValueError("it is empty. Export or download it again.")
    return data, name.suffix


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES / 1e9:g} GB. Keep fewer rows or columns.")
