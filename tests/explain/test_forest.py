import os

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from explain.forest import TREES, Forest, ForestExplainer

TEXTS = [
    f"{['Awful', 'Great'][i % 2]} film {['so', 'very', 'too'][i % 3]} no{i}" for i in range(30)
]
GOLD = [i % 2 for i in range(30)]


@pytest.fixture
def saved(tmp_path):
    Forest.fit(TEXTS, GOLD, ["bad", "good"], trees=20, depth=3, rare=2, seed=0).save(tmp_path)
    return tmp_path


def test_a_saved_forest_is_the_tutorials_pipeline(saved):
    tagged = [f"{text.rsplit(' ', 1)[0]} <oov>" for text in TEXTS]
    trees = RandomForestClassifier(20, max_depth=3, random_state=0)
    pipeline = make_pipeline(TfidfVectorizer(), trees).fit(tagged, GOLD)
    forest = Forest.load(saved)
    theirs = pipeline.predict_proba(["great <oov> <oov>"])
    np.testing.assert_allclose(forest.probabilities(["GREAT no3 unseen"]), theirs)
    assert set(list(forest.importances())[:2]) == {"awful", "great"}
    assert next(iter(forest.importances("so great"))) == "great"
    assert "awful" not in forest.importances("so great")


def test_it_is_explained_under_its_label_names(saved):
    found = ForestExplainer(saved).explain("very great film", "lime", samples=200)
    assert (found.predicted_label, found.words[found.important[0]]) == ("good", "great")


def test_a_file_that_names_code_is_refused(saved):
    skops.io.dump(FunctionTransformer(os.getcwd), saved / TREES)
    with pytest.raises(ValueError, match=r"cannot be loaded as a forest \(Untrusted"):
        Forest.load(saved)


def test_a_tree_that_points_outside_itself_is_refused(saved):
    forest = Forest.load(saved)
    forest.trees.estimators_[0].tree_.children_left[0] = 10**6
    forest.save(saved)
    with pytest.raises(ValueError, match="trees are damaged"):
        Forest.load(saved)
