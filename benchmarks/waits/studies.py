"""The studies that are measured. All but `advice` have made-up explanations."""

import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import psutil
import tomli_w

from benchmarks.waits.checkouts import Checkout, free_port

PASSWORD = "a long password"


@dataclass(frozen=True)
class Study:
    checkout: Checkout
    folder: Path
    port: int

    @classmethod
    def new(cls, checkout: Checkout, scratch: Path) -> "Study":
        (folder := Path(mkdtemp(dir=scratch), "study")).mkdir()
        return cls(checkout, folder, free_port())

    def edit(self, **tables: dict[str, Any]) -> "Study":
        path = self.folder / "study.toml"
        file = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        usual: dict[str, dict[str, Any]] = {
            "pay": {"budget": "999999"},
            "recruit": {"url": f"http://127.0.0.1:{self.port}", "arrivals_per_minute": 10**6},
        }
        for name in usual | tables:
            file[name] = file.get(name, {}) | usual.get(name, {}) | tables.get(name, {})
        path.write_text(tomli_w.dumps(file), encoding="utf-8")
        (self.folder / "consent.md").write_text("# Consent\n\nYou may stop at any time.")
        return self

    @contextmanager
    def published(self) -> Iterator[psutil.Process]:
        with self.checkout.serving(self.folder) as server:
            self.checkout.run(self.folder, "publish", "--yes")
            yield server


def five_questions(study: Study, sittings: int, **recruit: str) -> Study:
    study.checkout.prepare(study.folder, "explanations", 600, "bert", "loo", "ss")
    design = {"items_per_sitting": 15, "practice": False, "raters": -(-sittings // 40)}
    return study.edit(design=design, recruit=recruit)


def advice(study: Study, sittings: int) -> Study:
    study.checkout.prepare(study.folder, "preset", "advice")
    study.edit(design={"raters": -(-sittings // 16)}).checkout.run(study.folder, "explain")
    return study


def demo(study: Study, texts: int) -> Study:
    study.checkout.prepare(study.folder, "preset", "demo")
    study.checkout.prepare(study.folder, "explanations", texts, "distilbert", "loo", "ss")
    return study.edit(explain={"examples": texts})


def decisions(study: Study, people: int) -> Study:
    """The `decision` protocol, whose lists hold 20 texts, with 60 people for each list."""
    shutil.copy(study.checkout.path / "protocols/builtin/decision.toml", study.folder)
    study.checkout.prepare(study.folder, "explanations", people // 3, "bert", "ss")
    return study.edit(study={"protocol": "decision.toml"}, design={"raters": 20})
