"""Tests a task's original program, and stores the result as a control.

One control serves every solution that is tested in the same environment: image, tests, limits and network.
"""

import hashlib
from typing import Any

import msgspec

from leaderboard.actions.transactions import write_transaction
from scoring.actions.task_sandbox import Program, TaskSandbox
from scoring.harness.causes import likely_cause
from scoring.models import Control


def ensure_control(sandbox: TaskSandbox, original: Program, environment: dict[str, Any]) -> Control:
    """Returns the stored control for this environment. If there is none yet, the original is tested.

    `environment` is what `sandbox.describe_environment()` returned.
    """
    task = sandbox.task_definition.task
    digest = _environment_digest(sandbox, environment)
    kept_control = Control.objects.filter(task=task, environment_digest=digest).first()
    if kept_control:
        return kept_control

    result = sandbox.test_original(original, label="The original")
    suite = sandbox.task_definition.suite
    passed_tests = result.passed_tests()
    failed_tests = suite.names_in(suite.listed) - passed_tests
    expected_tests = suite.names_in(suite.expected_bits)
    # Ignored tests are known to fail for reasons of their own, so the guess at a cause leaves them out.
    unexpected_failures = failed_tests & expected_tests
    cause = likely_cause(result, unexpected_failures, had_network=sandbox.tests_have_network)
    with write_transaction():
        # Another worker may have tested the original meanwhile. Both then use the result that came first.
        control, _created = Control.objects.get_or_create(
            task=task,
            environment_digest=digest,
            defaults={
                "was_built": result.built_image is not None,
                "failed_tests": sorted(failed_tests),
                "likely_cause": cause if unexpected_failures else "",
            },
        )
    return control


def _environment_digest(sandbox: TaskSandbox, environment: dict[str, Any]) -> str:
    """Returns a hash of everything that the original's result depends on."""
    task_definition = sandbox.task_definition
    # The image's name is put under "prepared_image_digest" on purpose. A prepared image that is removed and
    # made again gets a new digest but keeps its name, and its control should stay valid.
    parts = environment | {
        "prepared_image_digest": sandbox.images.prepared,
        "task_files": task_definition.evaluation_settings.files_blob,
        "listed_tests": hex(task_definition.suite.listed),
    }
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
