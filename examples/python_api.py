"""Explain one text from Python, and plot its scores.

python examples/python_api.py [MODEL]
"""

import sys

from explain import Explainer

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

explainer = Explainer(sys.argv[1] if sys.argv[1:] else DISTILBERT, temperature=2.5)
e = explainer.explain("The cast is warm and funny, but the plot drags a little.", method="ss")

print(f"{e.predicted_label}, {e.confidence:.0%} sure")
for kind, indices in [("important", e.important), ("uncertain", e.uncertain)]:
    for index in indices:
        margin = 1.96 * e.std_errors[index]
        print(f"  {kind}  {e.words[index]:<10} {e.scores[index]:+.3f} ± {margin:.3f}")
print(f"Without the uncertain words: {e.confidence_after:.0%} sure")

e.plot().figure.savefig("explanation.png", bbox_inches="tight")
print("Wrote explanation.png")
