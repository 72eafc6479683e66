"""Writes that land whole or not at all, and never on an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from patternmine.runtime.errors import OutputError, UsageError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a place that cannot be written, or that is an input under any name."""
    target = Path(path)
    if target.exists():
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise UsageError(f"{target} is an input, and an output never overwrites one. Choose another -o path.")
        if not target.is_file():
            raise OutputError(f"Cannot write {target}: it is not an ordinary file. Choose another -o path.")
    elif not target.resolve().parent.is_dir():
        raise OutputError(f"Cannot write {target}: the folder {target.parent} does not exist.")


@contextmanager
def atomic_write(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft beside `path`, which replaces it only when the block ends without error."""
    check_output(path, inputs)
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}.") from error
    finally:
        if draft.exists():
            draft.unlink()
