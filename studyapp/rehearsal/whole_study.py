"""The whole study, from `publish` to `export`, with the stand-in and simulated workers."""

import random
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, islice

from django.conf import settings
from tqdm import tqdm

from hits.registry import SETTINGS
from hits.sandbox import Sandbox
from studyapp import words
from studyapp.design.published import Published, require_published
from studyapp.errors import StudyError
from studyapp.folder.study import Study, load_study
from studyapp.models import Participant, Posting
from studyapp.money import paying, statement
from studyapp.money.forecast import forecast
from studyapp.recruiting.invitations import invite
from studyapp.recruiting.launch import check_money, prepare
from studyapp.recruiting.publishing import close, publish
from studyapp.rehearsal.chatting import Replies
from studyapp.rehearsal.person import Person
from studyapp.rehearsal.second_core import SecondCore
from studyapp.rehearsal.throwaway import sittings_for
from studyapp.rehearsal.visits import Visitor
from studyapp.results.export import export, files_for, stored_count
from studyapp.serving.server import serve_in_background
from studyapp.sittings import chat_calls, leases


def play(
    source: str,
    platform: str,
    effects: Mapping[str, float],
    seed: int,
    people: int | None,
    second_core: SecondCore,
) -> str:
    """Rehearse the study in `source` and give an account, writing only to this process's folder."""
    chat_calls.ask = replies = Replies()
    with Sandbox() as sandbox:
        study = on_stage(load_study(source), platform, serve_in_background(), sandbox)
        sandbox.currency, sandbox.balance = study.file.pay.currency, study.file.pay.budget
        sandbox.set_fees(float(study.file.recruit.fee_percent))
        launch = prepare(study)
        check_money(launch)
        published = publish(launch, simulated=True)
        recruit(published, sandbox, effects, seed, people, second_core)
        second_core.wait()
        second_core.share(write_answers)
        unfilled = leases.unfilled().count()
        close(published, pause=False)
        dues = forecast(published).payable
        if not published.platform.pays:
            # It loads pandas, which a platform's rehearsal leaves to the second core.
            from studyapp.money.sheet import record_batch

            record_batch(published, dues)
        elif problems := paying.pay_on_platform(published, dues).problems:
            raise StudyError(problems[0])
    second_core.wait()
    site, postings = published.platform, Posting.objects.count()
    where = f"the {platform} stand-in" if site.pays else site.title
    if site.posts_each_list:
        where += f" as {words.count(postings, *site.posting_names)}"
    sittings = published.terms.sittings
    part = f", in {sittings - unfilled:,} of the {sittings:,} sittings" if unfilled else ""
    return (
        f"Rehearsed on {where}: "
        f"{words.count(Participant.objects.count(), 'simulated worker')} gave "
        f"{stored_count(published.terms)}{part}.\n"
        f"Paid, in made-up money, {statement.summed(published, dues)}.{replies.account()}"
    )


def write_answers() -> None:
    study = require_published()
    export(study, files_for(study.terms, settings.STUDY_FOLDER))


def on_stage(study: Study, platform: str, url: str, sandbox: Sandbox) -> Study:
    """Return the study with every address on this machine, and no key of a real account."""
    keys = {"platform": platform, "url": url, "arrivals_per_minute": 1_000_000}
    recruit = study.file.recruit.model_copy(
        update=keys | SETTINGS[platform].for_stand_in(sandbox.url)
    )
    # A simulated worker's times are stored after they finish, so all would be replaced as too fast.
    exclusions = study.file.exclusions.model_copy(update={"replace": None})
    tables = {"recruit": recruit, "exclusions": exclusions}
    return replace(study, file=study.file.model_copy(update=tables))


def recruit(
    study: Published,
    sandbox: Sandbox,
    effects: Mapping[str, float],
    seed: int,
    people: int | None,
    second_core: SecondCore,
) -> None:
    """Fill the sittings. Workers arrive one at a time, so that a seed gives the same answers."""
    rng, total = random.Random(seed), sittings_for(study.terms, people)
    with tqdm(total=total, desc="Rehearsing", unit="sitting", disable=None, leave=False) as bar:
        for number in islice(count(1), people):
            if not leases.free().exists():
                return
            if study.terms.by_invitation:
                invite(study, number)
            visitor = Visitor(study, sandbox, Person(number, effects, seed))
            # A few people do much of the work, as on a real platform.
            appetite = round(rng.lognormvariate(2, 0.8) / study.terms.sitting_size) or 1
            for done in range(min(appetite, study.terms.sittings_per_person or appetite)):
                if not visitor.begin_a_sitting(rng):
                    if not done:
                        raise StudyError("A new worker found no place, but sittings are unfilled.")
                    break
                bar.update()
            second_core.share(visitor.finish)
