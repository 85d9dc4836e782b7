"""Further server processes, which never outlive the first."""

import os
import sys
import threading
import traceback
from collections.abc import Callable

#: Windows has no fork, and the libraries of macOS can crash after one.
CAN_FORK = sys.platform == "linux"


def usable_cores() -> int:
    """Count the cores that copies of this process could keep busy."""
    return len(os.sched_getaffinity(0)) if CAN_FORK else 1


def in_a_copy_of_this_process(work: Callable[[], None]) -> None:
    """Fork, and do `work` in the copy until this process ends, even if it is killed.

    Call it before any thread has started, and with no database connection open.
    """
    lifeline, held_end = os.pipe()
    if os.fork():
        os.close(lifeline)
        return

    def end_with_the_first() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    # The copy must not unwind the command that started it, which would release its locks.
    try:
        os.close(held_end)
        threading.Thread(target=end_with_the_first, daemon=True).start()
        work()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)
