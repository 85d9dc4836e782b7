import numpy as np
import pytest
from lime.lime_text import LimeTextExplainer

from explain import Explainer
from tests.explain.games import REVIEW, sentiment


@pytest.mark.parametrize("num_features", [3, 7, 50])
def test_scores_agree_with_the_lime_package_within_sampling_error(num_features):
    text = "great cast warm story not dull but slow plot drags"
    found = Explainer(sentiment).explain(text, "lime", num_features=num_features)
    label = int(found.predicted_label)
    package = LimeTextExplainer(bow=False, mask_string="", random_state=0).explain_instance(
        text, sentiment, labels=[label], num_features=num_features
    )
    expected = dict(package.as_map()[label])
    assert np.count_nonzero(found.scores) == min(num_features, 10)
    for word, score in expected.items():
        if abs(score) > 0.03:
            assert found.scores[word] == pytest.approx(score, abs=5 * found.std_errors[word])
            assert found.std_errors[word] < 0.01


def test_standard_errors_match_the_spread_between_seeds():
    explainer = Explainer(sentiment)
    runs = [
        explainer.explain(REVIEW, "lime", seed=seed, samples=500, num_features=12)
        for seed in range(40)
    ]
    spread = np.std([run.scores for run in runs], axis=0, ddof=1).mean()
    assert np.mean([run.std_errors for run in runs]) == pytest.approx(spread, rel=0.15)
