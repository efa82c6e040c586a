"""Tell the user why a build has work to do."""

from fitsheet import files
from fitsheet.errors import listing
from fitsheet.pipeline import fingerprint
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.publish import manifest

MAX_CAUSES_LISTED = 4


def rebuild_causes(plan: Plan) -> dict[str, str]:
    """Return a hash of everything that can call for a rebuild, under the name that a user knows it by."""
    causes = plan.input_hashes()
    causes |= {f"the record of {name}": "issued" for name in plan.issued}
    causes["fitsheet itself"] = fingerprint.package_hash()
    causes["a library's version"] = files.digest(fingerprint.versions())
    for section, value in plan.config_values.items():
        has_named_entries = isinstance(value, dict) and section != "course"
        if has_named_entries:
            for name, entry in value.items():
                causes[config_cause(f"{section}.{name}")] = files.digest(entry)
        else:
            causes[config_cause(section)] = files.digest(value)
    return causes


def config_cause(key: str) -> str:
    """Return the name under which a key of the config, such as "models.birds", is a cause."""
    return f"{key} in the config"


def reason_to_build(plan: Plan) -> str:
    """Return the words that complete "Building because", from what has changed since the last build."""
    before = manifest.read_history(plan.root).causes
    if not before:
        if (plan.root / "results").exists():
            return "no build has finished yet"
        return "nothing is cached yet"
    now = rebuild_causes(plan)
    changed = [cause for cause in now if now[cause] != before.get(cause)]
    if not changed:
        # A file that is no longer read, such as the record of a set that is retired, usually follows from
        # another change. So it is named only when there is no other.
        changed = sorted(before.keys() - now.keys())
    if not changed:
        return "some files are missing, edited or out of date"
    return f"{listing(changed, MAX_CAUSES_LISTED)} changed"
