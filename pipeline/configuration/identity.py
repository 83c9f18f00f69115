"""What a run is called: its id, a hash of all that decides its result, and its labels.

No id depends on the wording of a label.
"""

from learners.tableaux import Tableaux
from learners.tableaux.families import Family
from learners.tableaux.folds import Fold
from learners.training.engine import Engine
from learners.training.learner import Learner
from learners.training.naming import assignments, digest, frozen_form, kind_name
from learners.training.scoring import version_of_scores
from learners.training.task import Task


def job_id(family: Family, fold: Fold, learner: Learner, engine: str, results_version: int) -> str:
    # A file is known by its content alone, wherever it lies.
    source = [kind_name(family), family.changed()] if family.is_generated else None
    tested_on = [fold.test.digest] if fold.test else []
    data = fold.training.digest
    return digest(results_version, source, data, frozen_form(learner), engine, *tested_on)


def run_id(job: str, seed: int, generation: int = 1) -> str:
    """The first generation is an ordinary run."""
    return digest(job, seed) if generation == 1 else digest(job, seed, generation)


def results_version(task: Task, engine: type[Engine], scored_on: Fold | None) -> int:
    """A change to what some seed gives takes the next number, which tasks and engines share."""
    return max(task.version, engine.version, version_of_scores(task, scored_on) if scored_on else 1)


def learner_label(learner: Learner) -> str:
    """Names every setting that is not at its default."""
    rule, noise = learner.rule, learner.noise
    of_rule = {key: _brief(value) for key, value in rule.changed().items()}
    of_training = learner.changed()
    for group in ("rule", "noise"):
        of_training.pop(group, None)

    parts = [kind_name(rule), *assignments(of_rule)]
    if noise.name != "none":
        parts.append(f"{kind_name(noise)} noise")
    parts += assignments(noise.changed())
    parts += assignments(of_training)
    return ", ".join(parts)


def _brief(setting: object) -> object:
    """A table, such as a prior for each constraint, is known by its hash."""
    return f"#{digest(setting)[:6]}" if isinstance(setting, dict) else setting


def dataset_label(family: Family, tableaux: Tableaux, test: Tableaux | None) -> str:
    """Shared by all sizes and replicates of a family."""
    name = family.content_name(tableaux) or kind_name(family)
    return ", ".join([name, *assignments(family.dataset_settings(test))])
