import logging
import re
import subprocess
from urllib.parse import urljoin, urlsplit

import pytest
import requests
from django.conf import settings

from studyapp.folder.participant_settings import server_address
from studyapp.serving.logs import NamelessFormatter
from tests.studyapp.tab import Tab


def test_every_page_link_and_cookie_stays_under_the_path(new_lab):
    lab = new_lab(recruit={"open": True})
    top, lab.url = lab.url, f"{lab.url}/lab/study"
    lab.edit(recruit={"url": f"{lab.url}/"})
    setting = lab.start("password", stdin=subprocess.PIPE)
    setting.communicate("a long password\n")
    assert f"Send people to {lab.url}/start/" in lab.serve().run("publish", "--yes")

    links = set()

    def noting_links(tab):
        assert tab.status == 200
        found = re.findall(r'\b(?:href|src|action)="([^"#]+)', tab.html)
        links.update(urljoin(tab.url, link) for link in found if not link.startswith("data:"))
        return tab

    tab = noting_links(Tab(over_http=True).open(lab.url))
    tab.open(f"{lab.url}/start/?participant=p1")
    while "step" in noting_links(tab).hidden:
        tab.send()
    assert tab.heading.startswith("Thank you")
    tab.open(f"{lab.url}/dashboard/")
    noting_links(tab.open(tab.url, tab.hidden | {"password": "a long password"}))
    assert tab.heading == "Progress"

    assert all(link.startswith(f"{lab.url}/") for link in links), links
    files = [link for link in links if "/static/" in urlsplit(link).path]
    assert len(files) > 5 and all(requests.get(link).ok for link in files)
    assert all(cookie.path.startswith("/lab/study/") for cookie in tab.session.cookies)
    assert requests.get(f"{top}/start/").status_code == 404


def test_no_template_or_script_names_the_top_of_the_site():
    files = [*settings.PACKAGE.glob("templates/**/*.*"), *settings.PACKAGE.glob("static/*.*")]
    from_the_top = re.compile(r"""(\b(href|src|action)=|fetch\(|url\()["']?/""")
    named = [path.name for path in files if from_the_top.search(path.read_text("utf-8"))]
    assert named == [], "begin the link with {{ root }}"


@pytest.mark.parametrize("path", ["/start/", "/lab/dashboard", "/a b", "/../x", "//x", "/<x>"])
def test_a_page_or_an_odd_path_is_not_taken_for_the_servers_address(path):
    with pytest.raises(ValueError, match=r"address alone|only letters"):
        server_address(f"https://example.edu{path}")


def test_the_log_of_an_error_names_no_token_and_quotes_nothing_that_was_sent():
    worker = "5f3a" * 6
    with pytest.raises(KeyError) as raised:
        {}[worker]
    details = (KeyError, raised.value, raised.tb)
    arguments = ("Internal Server Error", "/lab/task/key:signature/stop/")
    record = logging.LogRecord("django", logging.ERROR, "", 0, "%s: %s", arguments, details)
    logged = NamelessFormatter().format(record)
    assert "/lab/task/.../stop/" in logged and "KeyError" in logged and __file__ in logged
    assert worker not in logged and "signature" not in logged
