"""The clock and the wallet, which the two stand-ins share."""

import heapq
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Payment:
    """Money that reached a worker, in cents. `kind` is "reward" or "bonus"."""

    service: str
    kind: str
    worker: str
    submission_id: str
    amount: int
    fee: int


class World:
    def __init__(self) -> None:
        self.balance = 1_000_000
        self.currency = "USD"
        self.bonus_delay = 0.0
        self.approval_delay = 0.0
        self.fee_percent = Decimal("33.3")
        self.vat_percent = Decimal(0)
        self.payments: list[Payment] = []
        self.seconds_ahead = 0.0
        self._timers: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()

    def now(self) -> float:
        return time.time() + self.seconds_ahead

    def after(self, seconds: float, event: Callable[[], object]) -> None:
        heapq.heappush(self._timers, (self.now() + seconds, next(self._order), event))

    def catch_up(self) -> None:
        while self._timers and self._timers[0][0] <= self.now():
            heapq.heappop(self._timers)[2]()

    def pay(self, payment: Payment) -> None:
        self.balance -= payment.amount + payment.fee
        self.payments.append(payment)
