"""Evicting images from a stand-in engine, whose disk this machine cannot see."""

from datetime import timedelta
from unittest.mock import Mock
from uuid import uuid4

import pytest
from django.utils import timezone
from docker.errors import NotFound

from leaderboard.formats.task_files import EvaluationSettings
from scoring.actions import kept_images
from scoring.actions.connection import describe_engine
from scoring.actions.task_images import ImageSupplier
from scoring.models import KeptImage
from scoring.sandbox import free_space
from scoring.sandbox.engine import Engine, EngineError

pytestmark = pytest.mark.django_db

GIB = 2**30


class StandInApi:
    """An engine with a disk of 13 GiB, of which each image takes one."""

    def __init__(self):
        self.images = set()
        self.engine_id = str(uuid4())
        self.host_name = str(uuid4())
        self.measurements = 0

    def info(self):
        return {
            "ID": self.engine_id or str(uuid4()),
            "Name": self.host_name,
            "DockerRootDir": "/not/where/the/images/are",
            "ServerVersion": "29",
            "NCPU": 1,
            "MemTotal": GIB,
        }

    def inspect_image(self, name):
        if name not in self.images:
            raise NotFound(name)
        return {"Id": f"id of {name}"}

    def remove_image(self, name):
        self.images.discard(name)

    def close(self):
        pass

    def run_df(self, engine, image, limits, watcher):
        assert image in self.images
        self.measurements += 1
        return (13 - len(self.images)) * GIB


@pytest.fixture
def docker_api(monkeypatch):
    api = StandInApi()
    monkeypatch.setattr("docker.from_env", lambda timeout: Mock(api=api))
    monkeypatch.setattr(free_space, "_run_df", api.run_df)
    return api


def keep(docker_api, name, *, engine, days_ago):
    docker_api.images.add(name)
    KeptImage.objects.create(engine=engine, name=name, used=timezone.now() - timedelta(days=days_ago))


def make_room():
    kept_images.make_room(Engine("site"), task_image="not pulled yet", limits=Mock(), watcher=Mock())


@pytest.mark.parametrize("id_is_stable", [True, False], ids=["Docker", "Podman"])
def test_images_that_a_release_recorded_by_the_engines_id_are_evicted_oldest_first(docker_api, id_is_stable):
    if not id_is_stable:
        docker_api.engine_id = None
    for days_ago in range(4):
        keep(docker_api, f"{days_ago} days old", engine=docker_api.info()["ID"], days_ago=days_ago)
    docker_api.images.add("a stranger's")
    make_room()
    assert docker_api.images == {"a stranger's", "0 days old", "1 days old"}
    assert Engine("site").identity == Engine("site").identity
    assert "10 GiB of disk free when last measured" in describe_engine()


def test_another_engines_images_stay_and_so_does_a_trusted_one_to_measure_in(docker_api, settings):
    settings.LEADERBOARD_EVAL_FREE_BYTES = 20 * GIB
    keep(docker_api, "pulled elsewhere", engine="another", days_ago=9)
    keep(docker_api, "older", engine=docker_api.engine_id, days_ago=2)
    keep(docker_api, "newer", engine=docker_api.engine_id, days_ago=1)
    keep(docker_api, "programbench-leaderboard/built:solution", engine=docker_api.engine_id, days_ago=0)
    with pytest.raises(EngineError, match="has 11 GiB free"):
        make_room()
    assert docker_api.images == {"pulled elsewhere", "newer"}


def test_a_disk_that_is_too_full_for_a_container_has_no_free_space(docker_api, monkeypatch):
    monkeypatch.setattr(
        free_space, "_run_df", Mock(side_effect=EngineError("mkdir: no space left on device"))
    )
    assert free_space.measure_free_bytes(Engine("site"), "image", limits=Mock(), watcher=Mock()) == 0


def test_tasks_whose_images_are_ready_share_one_measurement(docker_api, monkeypatch, tmp_path):
    def prepare_image(engine, prepared_image, **options):
        docker_api.images.add(prepared_image)

    def start_task():
        supplier = ImageSupplier(engine=Engine("site"), limits=Mock(), scratch=tmp_path, watcher=Mock())
        supplier.ensure_images(Mock(), EvaluationSettings(image="task:1"), debian_packages=[])

    monkeypatch.setattr("scoring.actions.task_images.prepare_image", prepare_image)
    docker_api.images = {"task:1"}
    for _ in range(3):
        start_task()
    assert docker_api.measurements == 1
    monkeypatch.setattr(kept_images, "_TRUSTED_MEASUREMENT_SECONDS", 0)
    start_task()
    assert docker_api.measurements == 2
