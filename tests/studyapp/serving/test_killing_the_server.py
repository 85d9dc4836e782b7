import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from studyapp.models import Answer


@pytest.mark.postgresql_too
@pytest.mark.parametrize("kills", [3, pytest.param(20, marks=pytest.mark.full)])
def test_no_answer_whose_next_page_was_sent_is_lost(new_lab, database, kills):
    design = {"items_per_sitting": 200, "raters": 3, "practice": False}
    lab = new_lab(texts=200, design=design).publish().serve()
    tabs = {name: lab.arrive(name).until("q1") for name in ("p1", "p2", "p3")}
    sent = {name: {} for name in tabs}
    answered, done = threading.Event(), threading.Event()

    def work(name):
        tab, rng = tabs[name], random.Random(name)
        while not done.is_set() and "step" in tab.hidden:
            question, answer = (tab.passage, tab.field), rng.choice(list(tab.options))
            step = int(tab.hidden["step"])
            try:
                assert int(tab.send(answer).hidden["step"]) == step + 1
                sent[name][question] = answer
                answered.set()
            except requests.RequestException:
                reload(tab)

    def reload(tab):
        while not done.wait(0.05):
            try:
                return tab.open(tab.url)
            except requests.RequestException:
                continue

    with ThreadPoolExecutor() as pool:
        working, rng = pool.map(work, tabs), random.Random(0)
        try:
            for _ in range(kills):
                assert answered.wait(60)
                time.sleep(rng.uniform(0, 0.05))
                lab.kill()
                time.sleep(0.05)
                answered.clear()
                lab.serve()
        finally:
            done.set()
        list(working)

    assert sum(map(len, sent.values())) >= kills
    for name, answers in sent.items():
        rows = Answer.objects.filter(trial__attempt__participant__worker=name)
        saved = {(row.trial.item.record["text"], row.question): row.value for row in rows}
        assert answers.items() <= saved.items()
