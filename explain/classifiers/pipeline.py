"""A fitted scikit-learn pipeline that starts from raw texts."""

from importlib.metadata import version
from typing import Any

from explain.classifiers.function import FunctionClassifier
from explain.text import Text


def pipeline_classifier(pipeline: Any) -> FunctionClassifier:
    steps = [step for _, step in getattr(pipeline, "steps", [("", pipeline)])]
    name = " + ".join(type(step).__name__ for step in steps)
    if not hasattr(pipeline, "predict_proba"):
        raise ValueError(f"{name} has no predict_proba; wrap it in CalibratedClassifierCV")
    if not hasattr(pipeline, "classes_"):
        raise ValueError(f"{name} is not fitted; call its fit first")
    try:
        pipeline.predict_proba(["a text"])
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} cannot read raw texts; put it in a pipeline after its vectorizer"
        ) from error

    def predict(texts: list[Text]) -> Any:
        if not all(isinstance(text, str) for text in texts):
            raise ValueError(f"{name} reads single texts; for pairs, wrap it in a function")
        return pipeline.predict_proba(texts)

    classifier = FunctionClassifier(predict, name)
    classifier.labels = [str(label) for label in pipeline.classes_]
    classifier.provenance["libraries"] = {"scikit-learn": version("scikit-learn")}
    return classifier
