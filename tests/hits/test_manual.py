import re
from pathlib import Path


def test_the_manuals_example_pays_its_participant():
    manual = (Path(__file__).parents[2] / "docs" / "platforms.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    names = {}
    exec(example, names)
    assert [payment.amount for payment in names["sandbox"].payments] == [30]
