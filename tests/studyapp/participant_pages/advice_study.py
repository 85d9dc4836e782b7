"""A study of advice that uses most of the protocol language, on a model-written quiz.

Every name that is the researcher's alone holds SECRET.
"""

from explain import Record, text_id
from tests.studyapp.participant_pages.advice_pages import item

SECRET = "zq"
ADVICE = ["prediction", "explanation"]
WAIT, LIMIT = 100, 900

WORDS = {
    "en": {
        "instructions": "Answer the questions. An assistant gives advice, which can be wrong.",
        "press": "Press the button if you want advice.",
        "headings": ["Question", "The assistant suggests", "Its reasoning", "Subject"],
        "prompts": [
            "Which answer is right?",
            "What is your **final** answer?",
            "How likely is it that you are right, in percent?",
            "How far do you agree?",
            "Have you used a chatbot this month?",
            "On how many days?",
        ],
        "ends": ["Disagree", "Agree"],
        "rows": ["I could rely on the assistant.", "I was wary of it."],
        "options": ["Yes", "No"],
        "text": "A shop has {} boxes of pens.\nIf price < 3, it sells <all> of them. To whom?",
        "answers": ["Pupils", "Teachers, who mark a great deal of homework every week", "Nobody"],
        "reason": "Teachers use ==far more== ink.\n\n- They *mark* homework.\n- [A survey]({}).",
        "subject": "Shopping",
    },
    "ar": {
        "instructions": "أجب عن الأسئلة. يقدّم مساعد نصيحة قد تكون خاطئة.",
        "press": "اضغط الزر إن أردت نصيحة.",
        "headings": ["السؤال", "يقترح المساعد", "تعليله", "الموضوع"],
        "prompts": [
            "أي إجابة هي الصحيحة؟",
            "ما إجابتك **النهائية**؟",
            "ما احتمال أن تكون مصيبًا، بالنسبة المئوية؟",
            "إلى أي حد توافق؟",
            "هل استخدمت روبوت محادثة هذا الشهر؟",
            "في كم يومًا؟",
        ],
        "ends": ["لا أوافق", "أوافق"],
        "rows": ["أمكنني الاعتماد على المساعد.", "كنت حذرًا منه."],
        "options": ["نعم", "لا"],
        "text": "في متجر {} صناديق من الأقلام.\nمن يشتري أكثرها؟",
        "answers": ["التلاميذ", "المعلمون الذين يصححون واجبات كثيرة كل أسبوع", "لا أحد"],
        "reason": "يستهلك المعلمون حبرًا ==أكثر بكثير==.\n\n- هم *يصححون*.\n- [دراسة]({}).",
        "subject": "التسوق",
    },
}


def protocol(words):
    first, final, sure, trust, used, days = ({"prompt": prompt} for prompt in words["prompts"])
    facts = ["text", *ADVICE, "column:zq_subject"]
    deciding = {"show": ["text", *ADVICE], "ask": ["final", "sure"]}
    screens = [
        {"show": ["column:zq_subject", "text"], "ask": ["first"], "time_limit": LIMIT},
        deciding | {"when": {"zq_forcing": "zq_wait"}, "wait": WAIT},
        deciding | {"when": {"zq_forcing": "zq_demand"}, "show": ["text"], "reveal": ADVICE},
        {"show": ["verdict:final", "gold", "earnings"]},
    ]
    survey = [{"ask": ["trust", "used"]}, {"when": {"answer:used": "yes"}, "ask": ["days"]}]
    given = {"explanation": "column:zq_why", "title": "The zq title"}
    label = {"type": "label", "key": "gold"}
    pay = {"bonus": "0.05", "penalty": "0.02", "bonus_steps": {"100%": "0.50"}}
    rows = dict(zip(["relied", "wary"], words["rows"], strict=True))
    yes_or_no = dict(zip(["yes", "no"], words["options"], strict=True))
    return {
        "instructions": words["instructions"],
        "markdown": ["zq_why"],
        "headings": dict(zip(facts, words["headings"], strict=True)),
        "factors": {
            "zq_reason": {"assign": "trial", "levels": {"zq_none": {}, "zq_given": given}},
            "zq_forcing": {
                "assign": "between",
                "levels": {"zq_wait": {}, "zq_demand": {"instructions": words["press"]}},
            },
        },
        "phases": [
            {"name": "main", "items": 2, "screens": screens},
            {"name": "survey", "screens": survey},
        ],
        "questions": {
            "first": first | label,
            "final": final | label | pay,
            "sure": sure | {"type": "slider", "min": 0, "max": 100, "confidence_in": "final"},
            "trust": trust | {"type": "grid", "ends": words["ends"], "rows": rows, "shuffle": True},
            "used": used | {"type": "choice", "options": yes_or_no, "describe": True},
            "days": days | {"type": "number", "min": 1, "max": 31, "whole": True},
        },
    }


def record(text, **fields):
    unexplained = {"method": None, "scores": None, "confidence_after": None, "important": []}
    named = {"dataset": "zq_quiz", "model": "zq_adviser", "text_id": text_id(text)}
    return Record(**item(text, **fields) | unexplained | named)


def advice_lab(new_lab, language="en", **tables):
    """The right answer is B, and the assistant suggests B on one text and C on the other."""
    words = WORDS[language]
    # Nothing listens at the link's address.
    columns = {"zq_why": words["reason"].format("https://localhost:1/")}
    fields = {
        "options": dict(zip("ABC", words["answers"], strict=True)),
        "columns": columns | {"zq_subject": words["subject"]},
        "confidence": None,
        "as_typed": True,
    }
    records = [
        record(words["text"].format(number), predicted_label=label, **fields)
        for number, label in enumerate("BC", start=3)
    ]
    lab = new_lab(protocol=protocol(words), records=records, **tables)
    lab.edit(study={"language": language})
    return lab
