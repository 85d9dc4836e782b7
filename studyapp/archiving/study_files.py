"""study.toml and the protocol, written anew from the keys that may be published."""

from typing import Any

from hits.prolific.settings import lists_ids
from studyapp.archiving.withholding import without_folders
from studyapp.design.rules import Rules
from studyapp.folder.study import FIVE_QUESTIONS_ONLY, StudyFile

Tables = dict[str, Any]
PROTOCOL = "protocol.toml"
FROZEN_TABLES = {"study", "design", "pay", "recruit", "wording", "exclusions", "analysis"}
OTHER_TABLES = {"datasets", "models", "train", "explain", "diagnose", "ethics"}
#: The others are addresses, or belong to the researcher's account.
RECRUIT_KEYS = {
    *("platform", "description", "open", "filters", "devices", "fee_percent"),
    *("countries", "min_approval_rate", "min_approved", "lifetime_days"),
}
PATH_KEYS = {"train", "dev", "test", "hub", "base", "function"}
#: A server's address can name a private machine. No host is ever called ".invalid".
WITHHELD_ENDPOINT = "https://withheld.invalid/v1"


def study_tables(file: StudyFile, rules: Rules, skipped: set[str]) -> Tables:
    """Return the archive's study.toml: the design as frozen, and the rest as the file has it."""
    tables = rules.model_dump(mode="json", include=FROZEN_TABLES)
    tables["study"]["hypothesis"] = file.study.hypothesis
    recruit = rules.recruit.model_dump(mode="json", include=RECRUIT_KEYS, exclude_defaults=True)
    if filters := recruit.get("filters"):
        recruit["filters"] = {name: x for name, x in filters.items() if not lists_ids(name)}
    tables["recruit"] = {"platform": rules.recruit.platform} | recruit
    if rules.protocol_file:
        tables["study"]["protocol"] = PROTOCOL
        for table, key in FIVE_QUESTIONS_ONLY:
            tables[table].pop(key) if key else tables.pop(table)
        if rules.protocol().conditions:
            del tables["design"]["methods"]
    tables |= file.model_dump(mode="json", include=OTHER_TABLES, exclude_unset=True)
    if file.explain.skip:
        # One that names a text no longer in use could not be checked without the datasets.
        tables["explain"]["skip"] = [text for text in file.explain.skip if text in skipped]
    for keys in [*tables.get("datasets", {}).values(), *tables.get("models", {}).values()]:
        keys |= {key: without_folders(keys[key]) for key in PATH_KEYS if keys.get(key)}
        if keys.get("endpoint"):
            keys["endpoint"] = WITHHELD_ENDPOINT
        if checkpoints := keys.get("checkpoints"):
            keys["checkpoints"] = {name: without_folders(x) for name, x in checkpoints.items()}
    return without_unset(tables)


def without_unset(tables: Tables) -> Tables:
    """TOML has no null."""
    return {
        key: without_unset(value) if isinstance(value, dict) else value
        for key, value in tables.items()
        if value is not None
    }
