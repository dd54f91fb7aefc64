"""Saying where a user's code went wrong."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from golfsim.errors import GolfError

_NOT_THEIRS = (os.path.dirname(__file__) + os.sep, contextmanager.__code__.co_filename)


@contextmanager
def blaming(name: str, doing: str) -> Iterator[None]:
    """Turns an exception in a user's code into one that names their file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        theirs = [frame for frame in frames if not frame[0].startswith(_NOT_THEIRS)]
        # The deepest line of their own file, and not of a library that it called.
        places = [frame for frame in theirs if frame[0] == theirs[0][0]]
        detail = str(error)
        if isinstance(error, SyntaxError):
            places = [(error.filename or name, error.lineno)]
            detail = error.msg
        place = " in {}, line {}".format(*places[-1]) if places else ""
        raise GolfError(f"The agent {name} {doing}{place}: {type(error).__name__}: {detail}") from error
