"""shapiq's OddSHAP, as a script for an environment of its own: shapiq needs Python 3.12.

It takes the words, the budget and the seed. It prints its coalitions, reads their values, and
prints its scores: each is one line of JSON.
"""

import json
import sys

import numpy as np
from shapiq.approximator import OddSHAP


def ask(coalitions: np.ndarray) -> np.ndarray:
    print(json.dumps(coalitions.tolist()), flush=True)
    return np.array(json.loads(input()))


if __name__ == "__main__":
    words, budget, seed = map(int, sys.argv[1:])
    found = OddSHAP(words, random_state=seed).approximate(budget, ask)
    print(json.dumps([float(found[(word,)]) for word in range(words)]))
