"""Studies whose own texts are model-written Arabic or Chinese."""

import re

from tests.studyapp.made_up import record

OWN = {
    "ar": {
        "text": "الفيلم {} رائع ومؤثر لكن نهايته بطيئة ومملة وضعيفة جدا",
        "consent": "# الموافقة\n\nيمكنك التوقف في أي وقت.",
        "warning": "بعض النصوص فظة.",
        "board": "لجنة أخلاقيات البحث",
    },
    "zh": {
        "text": "电影 {} 温暖 有趣 但是 情节 缓慢 沉闷 无力",
        "consent": "# 知情同意\n\n您可以随时停止。",
        "warning": "部分文本较为粗鲁。",
        "board": "研究伦理委员会",
    },
}
#: Names, which no language translates.
NAMES = re.compile(r"Amazon|Mechanical Turk|Prolific|secondguess preview|US\$")


def records_in(code, texts=2):
    labels = {"labels": ["negative", "positive"], "gold_label": "negative"}
    return [
        record(OWN[code]["text"].format(number), method=method).model_copy(
            update=labels | {"predicted_label": "positive"}
        )
        for method in ("loo", "ss")
        for number in range(texts)
    ]


def lab_in(new_lab, code, platform="link", *, texts=2, design=None, **tables):
    own = OWN[code]
    lab = new_lab(
        platform,
        records=records_in(code, texts),
        design={"attention_checks": 1, "assistance": ["pledge", "count"]} | (design or {}),
        datasets={"reviews": {"content_warning": own["warning"]}},
        ethics={"board": own["board"], "approval": "2027-14"},
        pay={"per_item": "0.90"},
        **tables,
    )
    lab.edit(study={"language": code})
    (lab.folder / "consent.md").write_text(own["consent"], "utf-8")
    return lab


def english_in(text):
    return re.findall("[A-Za-z]{2,}", NAMES.sub("", text))


def what_is_read(element):
    """The words of a parsed page that are seen or spoken, without ids and codes."""
    for code in element.select("code"):
        code.decompose()
    names = ("aria-label", "data-spoken", "title", "placeholder", "alt")
    spoken = [tag.get(name, "") for tag in element.find_all(True) for name in names]
    return " ".join([element.get_text(" "), *spoken])
