"""Two parts of waitress, changed so that its threads do not fight over Python's lock."""

from typing import Any

from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher


class PatientChannel(HTTPChannel):
    """A connection that waits while a page's thread is sending on it.

    waitress's own asks again and again, and so keeps Python's lock from that very thread.
    """

    def writable(self) -> bool:
        if not self.total_outbufs_len:
            return super().writable()
        with self.outbuf_lock:
            return super().writable()


class TwoQueues(ThreadedTaskDispatcher):
    """Gives the pages of people at work to one thread, in order, and the rest to `threads` others.

    Those pages call no platform and no model. Run side by side, each takes half as long again, so
    a server that once fell behind would never catch up.
    """

    def __init__(self, threads: int) -> None:
        super().__init__()
        self.set_thread_count(threads)
        self.at_work = ThreadedTaskDispatcher()
        self.at_work.set_thread_count(1)

    def add_task(self, task: Any) -> None:
        # A request that could not be read has no path.
        if getattr(task.requests[0], "path", "").startswith(f"{settings.URL_PATH}/task/"):
            self.at_work.add_task(task)
        else:
            super().add_task(task)

    def shutdown(self, cancel_pending: bool = True, timeout: int = 5) -> bool:
        self.at_work.shutdown(cancel_pending, timeout)
        return super().shutdown(cancel_pending, timeout)
