"""Invents runs that have the structure of real ones.

A run has an ability, and each task and each of its tests has a difficulty, all on one scale. A test passes
when the run's ability plus its luck exceeds the test's difficulty. Tests of one Python module have
similar difficulties.

The same seed must always give the same runs, so the order in which random numbers are drawn cannot change.
"""

import math
import re
import zlib
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from leaderboard.core import bitset
from leaderboard.core.failures.names import Kind, kind_of, module_of
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Suite

BUILD_ERROR = "Simulated build error: no program was built.\nmain.c:1:1: error: invented for the sample"

_FAILURE_MESSAGES = {
    Kind.HELP: "Simulated failure: no usage in '{output}'",
    Kind.ERRORS: "Simulated failure: exit code 0 after '{output}'",
    Kind.OTHER: "Simulated failure: assert '{output}' == ''",
}
# A feature is what a test is taken to check. It is named after the test's module, cut to this length.
_MAX_FEATURE_LENGTH = 24

_PROVIDERS = ("Fictive Labs", "Imaginary AI", "Notional Systems", "Pretend Research")
_MODEL_FAMILIES = ("Quillwort", "Marrowfat", "Tansy", "Burdock", "Sorrel", "Yarrow", "Teasel", "Campion")
_AGENTS = ("toy-agent", "mock-scaffold")
_EFFORTS = ("low", "medium", "high", "xhigh")
# Python is here twice so that it is picked twice as often.
_SOLUTION_LANGUAGES = ("py", "py", "go", "rs", "c")

# Each system's strength is the previous one's plus this step, wrapped to stay between 0 and 1. A step of the
# golden ratio spreads any number of systems evenly from weak to strong.
_STRENGTH_STEP = 0.618034
_FIRST_SYSTEM_STRENGTH = 0.97
_EARLIEST_RELEASE = date(2025, 1, 1)

# The catalogue rates a task with a word, such as "easy". The task's invented difficulty is drawn around the
# mean for that rating, or around 0 if the rating is not listed here.
_MEAN_DIFFICULTY_BY_RATING = {"easy": -1.0, "hard": 1.6}
# A test's difficulty is the sum of three random parts: its task's, its module's and its own. These are the
# standard deviations of those parts, and of a run's luck.
_TASK_DIFFICULTY_DEVIATION = 1
_MODULE_DIFFICULTY_DEVIATION = 0.9
_TEST_DIFFICULTY_DEVIATION = 1.1
_LUCK_DEVIATION = 0.7

_CHANCE_TO_LEAVE_OUT_TASK = 0.015
# The weakest systems fail to build almost this often, and the chance falls towards 0 as ability grows.
_MAX_CHANCE_OF_FAILED_BUILD = 0.08
# A test that does not pass draws a number from 0 to 1. A low draw makes it an error, a high draw makes it
# skipped, and any other makes it a failure.
_ERROR_IF_DRAW_BELOW = 0.01
_SKIPPED_IF_DRAW_ABOVE = 0.97

_MIN_MODEL_CALLS_PER_TASK = 3
# A system whose price is $1 makes this many calls on a typical task. Calls grow with the price's square root.
_CALLS_FOR_ONE_DOLLAR = 40
_TOKENS_PER_CALL_RANGE = (400, 900)


@dataclass(frozen=True)
class SimulatedSystem:
    """An invented model with its agent. `number` tells apart the systems that one seed generates."""

    seed: int
    number: int
    model: str
    provider: str
    agent: str
    effort: str
    open_weights: bool
    ability: float
    # The price is the cost of a typical task, in dollars.
    price: float
    released: date


@dataclass(frozen=True)
class Attempt:
    """One system's invented result on one task."""

    outcomes: Outcomes
    built: bool
    cost: float
    calls: int
    tokens: int
    language: str


def invent_system(seed: int, number: int) -> SimulatedSystem:
    """Returns the seed's `number`-th system. Stronger systems tend to be dearer and newer."""
    random = np.random.default_rng([seed, number])
    # Strength runs from 0 to 1. Each trait below rises linearly with it, plus some noise.
    strength = (_FIRST_SYSTEM_STRENGTH + number * _STRENGTH_STEP) % 1
    ability = -1.5 + 5 * strength + random.normal(scale=0.15)
    log_price = -1.5 + 4 * strength + random.normal(scale=0.7)
    days_until_release = round(450 * strength + random.uniform(0, 150))

    earlier_generations, family_index = divmod(number, len(_MODEL_FAMILIES))
    return SimulatedSystem(
        seed=seed,
        number=number,
        model=f"{_MODEL_FAMILIES[family_index]} {1 + earlier_generations}.{seed}",
        provider=_PROVIDERS[number % len(_PROVIDERS)],
        # The agent changes after every third system, and one system in three has open weights.
        agent=_AGENTS[number // 3 % len(_AGENTS)],
        open_weights=number % 3 == 1,
        effort=_EFFORTS[int(strength * len(_EFFORTS))],
        ability=ability,
        price=math.exp(log_price),
        released=_EARLIEST_RELEASE + timedelta(days=days_until_release),
    )


class SimulatedTask:
    """Invents attempts at one task.

    Its difficulties depend on the task alone, so the runs of every seed find the same tests hard.
    """

    def __init__(self, task_id: str, difficulty_rating: str, suite: Suite) -> None:
        self._task_seed = zlib.crc32(task_id.encode())
        self.suite = suite

        module_numbers: dict[str, int] = {}
        module_number_of_each_test = []
        for name in suite.names:
            module = name.rpartition(".")[0]
            module_number_of_each_test.append(module_numbers.setdefault(module, len(module_numbers)))

        random = np.random.default_rng(self._task_seed)
        mean_difficulty = _MEAN_DIFFICULTY_BY_RATING.get(difficulty_rating, 0.0)
        self._task_difficulty = mean_difficulty + random.normal(scale=_TASK_DIFFICULTY_DEVIATION)
        module_offsets = random.normal(scale=_MODULE_DIFFICULTY_DEVIATION, size=len(module_numbers))
        test_offsets = random.normal(scale=_TEST_DIFFICULTY_DEVIATION, size=len(suite.names))
        self._test_difficulties: NDArray[np.float64] = (
            self._task_difficulty + module_offsets[module_number_of_each_test] + test_offsets
        )

    def attempt(self, system: SimulatedSystem) -> Attempt | None:
        """Returns the system's result on this task, or None if its run leaves the task out."""
        random = np.random.default_rng([system.seed, system.number, self._task_seed])
        if random.random() < _CHANCE_TO_LEAVE_OUT_TASK:
            return None
        built = random.random() > _MAX_CHANCE_OF_FAILED_BUILD / (1 + math.exp(system.ability))
        # The workload is about 1 for a typical task, and grows with the task's difficulty.
        workload = math.exp(0.2 * self._task_difficulty + random.normal(scale=0.35))
        calls = max(
            _MIN_MODEL_CALLS_PER_TASK, round(_CALLS_FOR_ONE_DOLLAR * math.sqrt(system.price) * workload)
        )
        if built:
            outcomes = self._invent_outcomes(system, random)
        else:
            outcomes = Outcomes(bits={Status.NOT_RUN: self.suite.listed})
        return Attempt(
            outcomes=outcomes,
            built=built,
            cost=round(system.price * workload, 4),
            calls=calls,
            tokens=round(calls * random.uniform(*_TOKENS_PER_CALL_RANGE)),
            language=_SOLUTION_LANGUAGES[random.integers(len(_SOLUTION_LANGUAGES))],
        )

    def _invent_outcomes(self, system: SimulatedSystem, random: np.random.Generator) -> Outcomes:
        test_count = len(self._test_difficulties)
        luck_on_task = random.normal(scale=_LUCK_DEVIATION)
        luck_on_each_test = random.normal(scale=_LUCK_DEVIATION, size=test_count)
        performance = system.ability + luck_on_task + luck_on_each_test
        passed_by_any_program = self.suite.ignored.get("dummy_pass", 0)
        passed = bitset.from_array(performance > self._test_difficulties) | passed_by_any_program

        not_passed = self.suite.listed & ~passed
        status_draws = random.random(test_count)
        errors = not_passed & bitset.from_array(status_draws < _ERROR_IF_DRAW_BELOW)
        skipped = not_passed & bitset.from_array(status_draws > _SKIPPED_IF_DRAW_ABOVE)
        return Outcomes(
            bits={
                Status.PASSED: self.suite.listed & passed,
                Status.FAILURE: not_passed & ~errors & ~skipped,
                Status.ERROR: errors,
                Status.SKIPPED: skipped,
            }
        )


def feature_of(test: str) -> str:
    """Returns the feature that a test is taken to check, such as `io` for a test in the module `test_io`.

    A simulated solution has one function for each feature, and a failed test's message names its feature.
    """
    module_file = module_of(test).rpartition("/")[2].rpartition(".")[2].removeprefix("test_")
    return re.sub(r"[^a-z0-9]", "_", module_file.lower())[:_MAX_FEATURE_LENGTH] or "main"


def unfinished_message(feature: str) -> str:
    """Returns what an invented program prints instead of doing its work."""
    return f"{feature} is unfinished"


def failure_message(test: str) -> str:
    return _FAILURE_MESSAGES[kind_of(test)].format(output=unfinished_message(feature_of(test)))


def failure_traceback(test: str) -> str:
    """Returns the invented traceback that is shown for a simulated failure of the test."""
    return f"No program was run, and this text is invented.\n\n{test}\nE   {failure_message(test)}"
