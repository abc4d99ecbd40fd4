"""Hides what TensorFlow's C++ prints as it is imported, which no log level silences."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator


@contextlib.contextmanager
def native_output_hidden() -> Iterator[None]:
    """Redirects standard error's descriptor. What came is shown if there is an exception."""
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") in ("0", "1"):  # The user has asked to see it.
        yield
        return
    with tempfile.TemporaryFile("w+", errors="replace") as noise:
        sys.stderr.flush()
        original, failed = os.dup(2), True
        os.dup2(noise.fileno(), 2)
        try:
            yield
            failed = False
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)
            if failed:
                noise.seek(0)
                sys.stderr.write(noise.read())
