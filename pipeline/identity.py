"""What a run is called. Its id is a hash of everything that decides its result."""

import hashlib
import inspect
import json
from functools import cache
from pathlib import Path
from typing import Any

from learners.base import Settings
from learners.families import Family
from learners.formats import File
from learners.grammar.tableaux import Tableaux
from learners.learner import Learner

# Raise this when a change alters what a seed produces.
RESULTS_VERSION = 1


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def is_users(kind: type) -> bool:
    return not kind.__module__.startswith("learners.")


def learner_label(learner: Learner) -> str:
    """Names every setting that is not at its default, so that equal labels mean equal learners."""
    rule, noise = learner.rule, learner.noise
    others = {
        key: value for key, value in learner.changed().items() if key not in ("rule", "noise")
    }
    return ", ".join(
        [_name(rule), *_settings(rule.changed())]
        + ([] if noise.name == "none" else [f"{noise.name} noise", *_settings(noise.changed())])
        + _settings(others)
    )


def dataset_label(family: Family, tableaux: Tableaux) -> str:
    """Shared by all sizes and replicates of a family. A file is known by its content."""
    if isinstance(family, File):
        return f"{family.path.name} #{tableaux.digest[:8]}"
    settings = {key: value for key, value in family.changed().items() if key != "seed"}
    return ", ".join([_name(family), *_settings(settings)])


def job_id(family: Family, tableaux: Tableaux, learner: Learner, engine: str) -> str:
    """Labels leave out defaults, so a setting that a later version adds changes no id."""
    source = None if isinstance(family, File) else [_name(family), family.changed()]
    return digest(RESULTS_VERSION, source, tableaux.digest, learner_label(learner), engine)


def run_id(job: str, seed: int) -> str:
    return digest(job, seed)


def _settings(settings: dict[str, Any]) -> list[str]:
    return [f"{key}={_text(value)}" for key, value in sorted(settings.items())]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_text(one)}" for key, one in sorted(value.items())) + "}"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _name(settings: Settings) -> str:
    return _kind_name(type(settings))


@cache
def _kind_name(kind: Any) -> str:
    """A user's own class carries a hash of its module, so that editing it starts new runs."""
    if not is_users(kind):
        return str(kind.name)
    return f"{kind.name} #{digest(Path(inspect.getfile(kind)).read_text('utf-8'))[:6]}"
