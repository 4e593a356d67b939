"""Says whether a verification used another `programbench` version, or other images, than the run did."""

from collections.abc import Sequence
from typing import Any

from leaderboard.models import Revision

# No file of a run says which images it was tested in. It may state its version of `programbench`, though, and
# these versions use these image tags by default.
_DEFAULT_IMAGE_TAG_BY_VERSION = {"1.0.2": "task"}
_OFFICIAL_IMAGE_PREFIX = "programbench/"


def harness_differences(revision: Revision, environments: Sequence[dict[str, Any]]) -> list[str]:
    """Returns a sentence for each known difference. They only inform, and never count against the run.

    Each of `environments` describes where the verification ran one task, with its `harness_version` and
    its `image`.
    """
    stated_version = revision.manifest.programbench_version
    # The results of an evaluation were made here, whatever its manifest states.
    if not stated_version or revision.origin == Revision.Origin.EVALUATION:
        return []

    sentences = []
    other_versions = {environment["harness_version"] for environment in environments} - {stated_version}
    if other_versions:
        sentences.append(
            f"The run states that it was evaluated with programbench {stated_version}, "
            f"and this site used {_joined(other_versions)}."
        )
    default_tag = _DEFAULT_IMAGE_TAG_BY_VERSION.get(stated_version)
    other_tags = _official_image_tags(environments) - {default_tag}
    if default_tag and other_tags:
        sentences.append(
            f"By default, programbench {stated_version} uses the images with the tag “{default_tag}”. "
            f"This site used those with the tag “{_joined(other_tags)}”."
        )
    return sentences


def _official_image_tags(environments: Sequence[dict[str, Any]]) -> set[str]:
    images = [environment["image"] for environment in environments]
    return {image.rpartition(":")[2] for image in images if image.startswith(_OFFICIAL_IMAGE_PREFIX)}


def _joined(names: set[str]) -> str:
    return " and ".join(sorted(names))
