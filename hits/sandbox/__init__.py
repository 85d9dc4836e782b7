"""Stand-ins for MTurk and Prolific on loopback, with made-up money.

They share no logic with the clients, so that one can test the other.
"""

from hits.sandbox.server import Fault, Sandbox
from hits.sandbox.wire import Request
from hits.sandbox.worker import Worker
from hits.sandbox.world import Payment

__all__ = ["Fault", "Payment", "Request", "Sandbox", "Worker"]
