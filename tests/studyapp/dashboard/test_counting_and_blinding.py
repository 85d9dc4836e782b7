from collections import Counter

from tests.studyapp.sittings.samples import LABEL, advice, one_phase

FLAGS = ["excluded", "exclusion_reason", "simulated"]


def test_usable_annotations_are_those_that_the_export_keeps(new_lab, database, dashboard):
    design = {"raters": 3, "items_per_sitting": 2, "attention_checks": 1, "practice": False}
    lab = new_lab(texts=4, design=design).publish()
    lab.complete("good")
    lab.arrive("expired").answer(1)
    lab.let_time_pass(hours=5)
    careless = lab.arrive("careless").until("check")
    careless.send(next(v for v in careless.options if v != careless.form()["check"])).finish()
    lab.arrive("stopped").answer(1).stop()
    lab.arrive("working").until("q2")

    rows, pages = lab.exported(), dashboard().open()
    causes = (
        "attention check: 2; unfinished sitting (expired): 1; unfinished sitting (stopped): 1; "
        "still at work: 1"
    )
    assert (len(rows), pages.facts["Not usable"]) == (7, f"5 ({causes})")
    assert pages.facts["Usable annotations"] == "2 of 12"
    status = " ".join(lab.run("status").split())
    assert f"Usable annotations 2 of 12 Not usable 5 ({causes})" in status
    stored = Counter((row["method"], row["excluded"]) for row in rows)
    for number, method in enumerate(["loo", "ss"], start=1):
        name, usable, _ = pages.words(f"#live tbody tr:nth-child({number}) td")
        assert (name, usable) == (f"reviews bert {method}", f"{stored[method, 'false']} of 6")
        by_cause = pages.words(f"#live tbody tr:nth-child({number}) td div")
        assert sum(int(cause.split()[-1]) for cause in by_cause) == stored[method, "true"]


def test_a_protocol_counts_the_analysed_trials_of_each_condition(new_lab, dashboard):
    screens = [{"show": ["text"], "ask": ["warm"]}]
    warm_up = {"name": "warm_up", "items": 1, "scored": False, "screens": screens}
    lab = new_lab(protocol=advice(before=[warm_up], warm=LABEL), texts=3, design={"raters": 2})
    lab.publish().complete("ann")
    rows, hers = dashboard().open().words("#live tbody tr"), lab.answers()[0]["condition"]
    assert f"{hers} 2 of 4 in 1 of 2 sittings 0" in rows
    assert sum(row.endswith(" 0 of 4 in 0 of 2 sittings 0") for row in rows) == 2


def test_the_blinded_download_is_the_same_whoever_gave_each_answer_to_whichever_item(
    new_lab, dashboard
):
    """So nothing in it, by column or by order, can be joined to an item or to the full table."""
    downloads, methods = [], []
    for answers in (["1", "5", "3"], ["5", "3", "1"]):
        lab = new_lab(texts=4, design={"practice": False}).publish()
        for number, answer in enumerate(answers):
            lab.arrive(f"p{number}").until("q2").send(answer).finish()
        downloads.append([dashboard().download(name) for name in ("annotations", "answers")])
        methods.append({row["q2"]: row["method"] for row in lab.exported()})
    assert methods[0] != methods[1]
    assert downloads[0] == downloads[1]
    assert [row["q2"] for row in downloads[0][0]] == ["1", "3", "5"]
    assert list(downloads[0][0][0]) == ["q1", "q2", "q3", "q4", "q5", *FLAGS]


def test_a_phase_that_names_its_condition_is_left_out_while_blind(new_lab, dashboard):
    only = {"name": "trust", "conditions": ["explained"], "screens": [{"ask": ["why"]}]}
    protocol = advice(after=[only], why={"prompt": "Why?", "type": "text"})
    lab = new_lab(protocol=protocol, design={"raters": 2}).publish()
    lab.complete("p1", "p2", "p3")
    assert Counter(row["phase"] for row in lab.answers()) == {"main": 12, "trust": 1}
    assert Counter(row["phase"] for row in dashboard().download("answers")) == {"main": 12}


def test_a_question_that_only_one_level_leads_to_is_left_out_while_blind(new_lab, dashboard):
    choice = {"prompt": "Well?", "type": "choice", "options": ["yes", "no"]}
    protocol = one_phase(
        {"show": ["text"], "ask": ["first"]},
        {"when": {"condition": "asked"}, "ask": ["helped"]},
        {"when": {"answer:helped": "yes"}, "ask": ["much"]},
        conditions={"plain": {}, "asked": {}},
        helped=choice,
        much=choice,
    )
    timed = {"question": "first", "measure": "seconds", "first": "asked", "second": "plain"}
    lab = new_lab(protocol=protocol | {"analysis": {"primary": timed}}, design={"raters": 2})
    lab.publish().complete("p1", "p2")
    assert {row["question"] for row in lab.answers()} == {"first", "helped", "much"}
    assert {row["question"] for row in dashboard().download("answers")} == {"first"}
    assert "Seconds per item" not in dashboard().open("participants/").words("th")
    lab.run("close")
    assert "Seconds per item" in dashboard().open("participants/").words("th")


def test_trials_that_ask_nothing_are_not_counted_as_usable(new_lab, dashboard):
    teach = {"name": "teach", "items": 1, "screens": [{"show": ["text", "gold"]}]}
    lab = new_lab(protocol=advice(before=[teach]), texts=3).publish()
    lab.complete("ann")
    answered = {row["position"] for row in lab.answers()}
    assert dashboard().open().facts["Usable trials"] == f"{len(answered)} of 6"


def test_bonuses_for_right_answers_are_not_listed_while_blind(new_lab, dashboard):
    lab = new_lab(protocol=advice()).publish()
    lab.complete("ann")
    assert "$" not in dashboard().open("participants/").words("main")[0]
    assert "right answers" not in dashboard().open("participants/", q="ann").words("main")[0]
    lab.run("close")
    assert "Earned" in dashboard().open("participants/").words("th")
