"""Our matrices are narrow, so BLAS's threads spend longer waiting for each other than they save."""

import sys
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> Any:
    """A context in which BLAS uses one thread."""
    return _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


@cache
def _libraries(has_scipy: bool) -> ThreadpoolController:
    """Finding them takes longer than a small solve. SciPy brings a BLAS of its own."""
    return ThreadpoolController()
