"""Whole files: bounded reads and atomic writes."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from uav_learning.errors import InputError

PathLike = str | os.PathLike[str]
MAX_FILE_BYTES = 4_000_000


def read_text(path: PathLike, most_bytes: int = MAX_FILE_BYTES) -> str:
    """Errors do not name the file: call this inside `concerning(path)`."""
    with reading(), Path(path).expanduser().open(encoding="utf-8-sig") as file:
        text = file.read(most_bytes + 1)
    if len(text) > most_bytes:
        raise InputError(f"is over the limit of {most_bytes // 1_000_000} MB")
    return text


def read_bytes(path: PathLike, limit: int) -> bytes:
    """As `read_text`, for a binary file of at most `limit` bytes."""
    with reading(), Path(path).expanduser().open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"is over the limit of {limit // 1_000_000} MB")
    return content


@contextlib.contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    except RuntimeError:
        raise InputError("cannot be read: that user has no home folder") from None
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it as UTF-8") from None


def check_writable(path: PathLike, overwrite: bool = False) -> Path:
    """Refuse a destination now, before any long work whose result would be lost."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise InputError(f"{target}: is a folder; give a file name")
    if target.exists() and not overwrite:
        raise InputError(f"{target}: already exists; choose another name, or ask to overwrite it")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{target}: cannot be written, as {folder} is not a writable folder")
    return target


def write_file(path: PathLike, content: str | bytes, overwrite: bool = False) -> None:
    """Write all of the content or none: a kill or a full disk leaves an old file whole."""
    target = check_writable(path, overwrite)
    draft = target.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(check_writable(target, overwrite))
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {error.strerror}") from None
