"""How bioclust speaks to its user: one error, one warning and one logger."""

import logging
import sys


class InputError(ValueError):
    """The input cannot be used. The message names the file, the place and the remedy."""


class BioclustWarning(UserWarning):
    """A result was computed, and should be read with care."""


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A program that set up logging itself gets the record through its own handlers.
        if not logging.getLogger().handlers:
            print(record.getMessage(), file=sys.stderr)


logger = logging.getLogger("bioclust")
logger.addHandler(_Stderr())
if logger.level == logging.NOTSET:
    logger.setLevel(logging.INFO)
