"""What a job on a list of words is made of."""

import json
from collections.abc import Iterator
from typing import Any

from learners.base import InputError
from learners.phonotactics import PHONOTACTIC
from learners.phonotactics.induction import VERSION, PhonotacticMethod, Searching, classes_on
from learners.rules import BatchMaxEnt
from learners.training.learner import Learner
from learners.training.naming import assignments, digest, learner_id
from pipeline.configuration.identity import learner_label
from pipeline.configuration.schema import Options, Point
from pipeline.execution.estimates import Estimate, Experience
from pipeline.execution.phonotactics import trainer_on
from pipeline.execution.worker import JobSpec
from pipeline.failure import validated
from pipeline.files.lexicons import WordList
from pipeline.files.phonotactics import Materials

ENGINE = "memory"
USUAL_CONSTRAINTS, SECONDS_FOR_EACH = 50, 0.05


def jobs_on_words(
    family: WordList, point: Point, options: Options
) -> Iterator[tuple[JobSpec, dict[str, Any], Estimate]]:
    """For each fold: what a worker needs, what its runs share in the results, and their time."""
    method, materials = _method(family, point, options), family.materials
    if not materials.given:
        classes_on(materials.tiers, materials.inventory)
    learner = Learner(rule=BatchMaxEnt(prior_variance=method.prior_variance))
    whole, files = family.tableaux(), _digest_of(materials)
    content = digest(whole.digest, files)
    changed = family.changed()
    named = {key: changed[key] for key in changed if key in ("size", "holdout", "folds")}
    named |= {key: changed[key] for key in changed if key in Searching.model_fields}
    if family.tiers:
        named["tiers"] = [tier.members for tier in materials.tiers if tier.members]
    if family.constraints:
        named["constraints"] = family.constraints.name
    settings = learner.model_dump(mode="json") | {"data": family.model_dump(mode="json")}
    for number, fold in enumerate(family.folds_of(whole)):
        training, test = fold
        parts = [part.digest for part in fold if part]
        job_id = digest(PHONOTACTIC, VERSION, parts, files, method.changed())
        trainer = trainer_on(materials, fold, method)
        spec = JobSpec(job_id, fold, learner, ENGINE, 2**62, True, True, trainer)
        columns = {
            "data": family.name,
            "rule": learner.rule.name,
            "noise": learner.noise.name,
            "n": len(materials.given),
            "engine": ENGINE,
            "learner": learner_label(learner),
            "learner_id": learner_id(learner),
            "dataset": ", ".join([f"{family.path.name} #{content[:8]}", *assignments(named)]),
            "data_id": training.digest,
            "theory": PHONOTACTIC,
            "settings": json.dumps(settings, ensure_ascii=False),
            "fold": number if test else None,
            "results_version": VERSION,
        }
        yield spec, columns, Estimate(USUAL_CONSTRAINTS, SECONDS_FOR_EACH, 0.5, Experience())


def _method(family: WordList, point: Point, options: Options) -> PhonotacticMethod:
    rule = point.learner.rule
    if type(rule) is not BatchMaxEnt:
        raise InputError("a list of words is learned by experiment=phonotactics, with its rule")
    unused = [f"rule.{key}" for key in rule.changed() if key != "prior_variance"]
    unused += [key for key in point.learner.changed() if key not in ("rule", "loser")]
    unused += ["engine"] * (point.engine != "auto") + ["generations"] * (options.generations > 1)
    unused += [key for key in ("metrics", "max_errors", "forecast") if getattr(options, key)]
    if unused:
        raise InputError(f"{unused[0]} has no use on a list of words")
    own = {key: getattr(family, key) for key in Searching.model_fields}
    prior = {"prior_variance": rule.prior_variance} if rule.prior_variance else {}
    return validated(PhonotacticMethod, own | prior, "rule.")


def _digest_of(materials: Materials) -> str:
    """A hash of all that is read but the words, wherever it lies."""
    _, inventory, tiers, _, test = materials
    ratings = [entry[1:] for entry in test]
    features = list(inventory.features.items())
    return digest(inventory.segments, features, tiers, list(materials.patterns.items()), ratings)
