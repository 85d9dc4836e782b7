"""What is on a host, and whether a study can be put there without disturbing it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple
from urllib.parse import urlsplit

from studyapp.errors import StudyError
from studyapp.hosting.ssh import run_script

OLDEST = {"debian": (12,), "ubuntu": (24, 4)}
FIRST_PORT = 8100
OTHER_ROUTE = (
    "Nothing was changed. Use --behind-proxy URL, and have that web server pass the study on."
)


class Place(NamedTuple):
    """Where one study on the host is served."""

    name: str
    listen: str
    url: str
    #: "caddy", or "proxy" for one that `deploy` did not set up.
    front: str


@dataclass(frozen=True)
class Survey:
    destination: str
    #: The name of the study that asked.
    name: str
    #: All that scripts/survey.sh told, by kind.
    facts: defaultdict[str, list[str]]

    @property
    def places(self) -> list[Place]:
        return [Place(*line.split()) for line in self.facts["study"]]

    @property
    def others(self) -> list[Place]:
        return [place for place in self.places if place.name != self.name]

    @property
    def own(self) -> Place | None:
        return next((place for place in self.places if place.name == self.name), None)

    def is_taken(self, port: int) -> bool:
        if self.own and self.own.listen.endswith(f":{port}"):
            return False
        is_promised = any(place.listen.endswith(f":{port}") for place in self.others)
        return is_promised or str(port) in self.facts["port"]

    def free_port(self) -> int:
        if self.own:
            return int(self.own.listen.rpartition(":")[2])
        return next(port for port in count(FIRST_PORT) if not self.is_taken(port))

    def check_system(self) -> None:
        system, _, number = self.facts["system"][0].partition(" ")
        # Debian's testing has no number.
        release = tuple(map(int, number.split("."))) if system in OLDEST and number else (99,)
        if system not in OLDEST or release < OLDEST[system] or not self.facts["systemd"]:
            lacking = "" if self.facts["systemd"] else ", without systemd"
            raise StudyError(
                f"{self.destination} runs {system} {number}{lacking}. `deploy` needs Debian 12 or "
                "Ubuntu 24.04, or newer, with systemd. docs/deployment.md has a route by hand."
            )

    def check_room_for(self, site: str) -> None:
        """Refuse to serve HTTPS for `site` where that would disturb another site."""
        ours = {urlsplit(place.url).hostname for place in self.places if place.front == "caddy"}
        theirs, caddy = set(self.facts["site"]) - ours, self.facts["caddy"]
        if caddy != ["running"] and (busy := {"80", "443"} & set(self.facts["port"])):
            fault = f"Another web server holds port {max(busy)}"
        elif site in theirs:
            fault = f"Caddy already serves another site at {site}"
        elif caddy == ["stopped"] and theirs and not ours:
            fault = f"Caddy is stopped, and starting it would also serve {min(theirs)}"
        else:
            return
        raise StudyError(f"{fault} on {self.destination}. {OTHER_ROUTE}")


def survey(destination: str, name: str, tell: Callable[[str], object]) -> Survey:
    facts = defaultdict(list)
    for kind, value in run_script(destination, "survey", {"name": name}):
        facts[kind].append(value)
        if kind == "step":
            tell(f"{value}.\n")
    return Survey(destination, name, facts)
