"""The loops that run a rule. Each is imported when first used, since numba is slow to load."""

from importlib import import_module
from typing import Literal

from learners.base import InputError
from learners.engines.base import Engine
from learners.rules.base import MemoryRule
from learners.rules.perceptron import Perceptron
from learners.rules.truncated import Truncated
from learners.task import Task

EngineName = Literal["auto", "jump", "stream", "memory"]

# Past these, the tables of `jump` cost more to build than they save.
MAX_JUMP_ROWS = 500
MAX_JUMP_REACH = 500


def choose_engine(task: Task, wanted: EngineName = "auto") -> EngineName:
    able: list[EngineName]
    if isinstance(task.learner.rule, MemoryRule):
        able, reason = ["memory"], "it stores data"
    else:
        reason = _against_jump(task) or "it stores no data"
        able = ["stream"] if _against_jump(task) else ["jump", "stream"]
    if wanted == "auto":
        return able[0]
    if wanted not in able:
        raise InputError(f"engine={wanted} cannot run rule={task.learner.rule.name}: {reason}")
    return wanted


def make_engine(task: Task, name: EngineName) -> Engine:
    engine: Engine = getattr(import_module(f"learners.engines.{name}"), name.title())(task)
    return engine


def _against_jump(task: Task) -> str | None:
    learner = task.learner
    if type(learner.rule) not in (Perceptron, Truncated):
        return "jump is for perceptron and truncated"
    if not task.is_exact or len(task.rates) > 1:
        return "jump needs exact arithmetic and one rate"
    if not task.draws_rows_evenly:
        return "jump needs uncorrupted rows, drawn uniformly"
    if task.max_data is not None or learner.stop != "consistent":
        return "jump does not count data, and stops only at a consistent grammar"
    if len(task.rows) > MAX_JUMP_ROWS:
        return f"jump takes at most {MAX_JUMP_ROWS} rows"
    if task.scaled(task.rates[0]) * abs(task.rows).max() > task.ceiling:
        return "a single update leaves the exact range"
    if max(map(learner.noise.reach, task.rows.tolist())) * task.unit > MAX_JUMP_REACH:
        return "the noise is too wide for the tables of jump"
    return None
