"""How much `concurrency` speeds up a served model: python -m benchmarks.concurrency

The server is the tests' stand-in, which takes 200 ms a request however many are waiting.
"""

import sys
from time import perf_counter

from explain import Explainer
from tests.model_server import ModelServer

SECONDS_A_REQUEST, CONCURRENCY, WANTED = 0.2, 16, 10
#: Many requests for each of a few texts, and two requests for each of many.
WORK = {
    "loo": [" ".join(f"w{text}x{word}" for word in range(60)) for text in range(2)],
    "justification": [f"text {number}" for number in range(48)],
}


def seconds(method: str, concurrency: int) -> float:
    with ModelServer(lambda messages: {"yes": 0.7, "no": 0.3}, delay=SECONDS_A_REQUEST) as server:
        explainer = Explainer(
            server.model,
            endpoint=server.address,
            prompt="{text}",
            labels=["no", "yes"],
            concurrency=concurrency,
        )
        start = perf_counter()
        explainer.explain_all(WORK[method], method, progress=False)
        return perf_counter() - start


def main() -> int:
    ratios = []
    for method in WORK:
        alone, together = seconds(method, 1), seconds(method, CONCURRENCY)
        ratios.append(alone / together)
        print(
            f"{method}: {alone:.1f} s with one request at a time, {together:.2f} s with "
            f"{CONCURRENCY}: {ratios[-1]:.1f} times as fast"
        )
    return min(ratios) < WANTED


if __name__ == "__main__":
    sys.exit(main())
