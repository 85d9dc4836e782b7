import pytest
from django.conf import settings
from django.core.management import CommandError

from explain import write_records
from studyapp.models import Attempt, FrozenDesign
from tests.studyapp.made_up import records


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"wording": {"q3": "Up or down?"}}, r"\[wording\] q3"),
        ({"exclusions": {"min_seconds_per_item": 4}}, r"\[exclusions\] min_seconds_per_item"),
        ({"design": {"raters": 2}}, r"\[design\] raters was 1 and is now 2"),
        ({"pay": {"per_item": "0.10"}}, r"\[pay\] per_item"),
        ({"datasets": {"reviews": {"content_warning": "Rude."}}}, "content_warning"),
        ({"recruit": {"platform": "prolific"}}, r"\[recruit\] platform"),
    ],
)
def test_a_later_change_is_refused_by_name(new_lab, change, named):
    lab = new_lab().publish()
    lab.edit(**change)
    with pytest.raises(CommandError, match=named):
        lab.publish()
    assert "keeps to the frozen design" in lab.run("status")


@pytest.mark.postgresql_too
def test_changed_items_are_refused(new_lab, database):
    lab = new_lab().publish().publish()
    changed = [r.model_copy(update={"confidence_after": 0.5}) for r in records(2)]
    write_records(lab.folder / "explanations.jsonl", changed)
    with pytest.raises(CommandError, match=r"items in explanations\.jsonl differ"):
        lab.publish()


def test_pages_keep_the_frozen_wording(new_lab):
    lab = new_lab(wording={"q1": "Which one?"}).publish()
    lab.edit(wording={"q1": "Something else?"})
    assert lab.arrive("p1").until("q1").page.legend.text == "Which one?"


def test_the_budget_and_a_links_address_can_change_without_changing_the_hash(new_lab):
    lab = new_lab().publish()
    before = FrozenDesign.objects.get().hash
    lab.edit(pay={"budget": "900"}, recruit={"url": "http://127.0.0.1:9"})
    assert "http://127.0.0.1:9/start/" in lab.publish().printed
    assert FrozenDesign.objects.get().hash == before
    assert "of $900.00" in lab.run("status")


def test_a_design_that_the_platform_refused_can_still_be_mended(new_lab):
    lab = new_lab("prolific", recruit={"filters": {"no-such-filter": ["x"]}})
    with pytest.raises(CommandError, match="no-such-filter"):
        lab.publish()
    lab.edit(recruit={"filters": None})
    assert lab.publish().arrive("p1").finish()


def test_each_attempt_keeps_the_consent_that_was_agreed_to(new_lab):
    lab = new_lab(texts=3).publish()
    (early,) = lab.complete("p1")
    reading = lab.arrive("p2")
    (lab.folder / "consent.md").write_text("New terms.")
    assert "consent.md has changed" in lab.publish().printed

    assert "has just changed" in reading.send().text
    assert "New terms." in reading.text
    reading.finish()
    assert "New terms." in early.follow("Do another").text
    first, second = Attempt.objects.exclude(consent=None).order_by("pk")
    assert (first.consent.text[:9], second.consent.text) == ("# Consent", "New terms.")


def test_the_server_still_answers_at_the_address_that_the_platform_has(new_lab, monkeypatch):
    lab = new_lab("prolific", recruit={"url": "https://study.example"}).publish()
    lab.edit(recruit={"url": "https://moved.example"})
    monkeypatch.setattr(settings, "ALLOWED_HOSTS", ["moved.example"])
    monkeypatch.setattr("studyapp.management.commands.serve.serve", lambda *arguments: None)
    assert "keeps to the frozen design" in lab.run("serve")
    assert lab.arrive("p1").finish()


def test_pay_warns_of_a_study_file_that_is_not_the_one_published(new_lab):
    lab = new_lab().publish()
    lab.edit(study={"title": "Another study"})
    assert "Warning: [study] title" in lab.run("pay")
