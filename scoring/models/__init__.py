"""The tables of the scoring app."""

from scoring.models.challenges import Challenge
from scoring.models.evaluations import (
    MAX_NAME_LENGTH,
    MAX_SAMPLE_OR_SEED,
    Control,
    Evaluation,
    KeptImage,
    TaskEvaluation,
    TaskState,
)
from scoring.models.feedback import Feedback
from scoring.models.results import EvaluatedResult

__all__ = [
    "MAX_NAME_LENGTH",
    "MAX_SAMPLE_OR_SEED",
    "Challenge",
    "Control",
    "EvaluatedResult",
    "Evaluation",
    "Feedback",
    "KeptImage",
    "TaskEvaluation",
    "TaskState",
]
