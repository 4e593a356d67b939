"""A bundle's files reach the disk whole or not at all, and its file list comes last."""

import errno
import os
from unittest.mock import Mock

import pytest

from leaderboard.formats.bundle import Bundle
from leaderboard.formats.limits import Limits
from leaderboard.models import blobs

CONTENT_BY_NAME = {f"file-{number}": b"content %d" % number for number in range(6)}


class Killed(BaseException):
    """Stands for the end of the process, which no `except OSError` catches."""


@pytest.fixture
def store(settings, tmp_path):
    """Gives the site an empty storage on disk, and returns its folder."""
    folder = tmp_path / "store"
    storage = {"BACKEND": "leaderboard.project.storage.AtomicStorage", "OPTIONS": {"location": folder}}
    settings.STORAGES = {**settings.STORAGES, "default": storage}
    return folder


@pytest.fixture
def bundle(store, tmp_path):
    new_bundle = Bundle(name="run", scratch=tmp_path, limits=Limits())
    for name, content in CONTENT_BY_NAME.items():
        new_bundle.add(name, [content])
    return new_bundle


def failing_with(code):
    return Mock(side_effect=OSError(code, os.strerror(code)))


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def stored_content(bundle):
    blob_by_name = blobs.files_in(blobs.file_list_digest(bundle))
    return {name: blobs.read(blob.digest) for name, blob in blob_by_name.items()}


def test_files_are_linked_and_not_copied(bundle, store):
    blobs.save_bundle(bundle)
    assert stored_content(bundle) == CONTENT_BY_NAME
    for blob in bundle.files.values():
        assert (store / blobs.storage_name(blob.digest)).samefile(bundle.scratch / blob.digest)


@pytest.mark.parametrize("code", [errno.EXDEV, errno.EPERM], ids=["another file system", "no hard links"])
def test_files_that_cannot_be_linked_are_copied(bundle, store, monkeypatch, code):
    monkeypatch.setattr(os, "link", failing_with(code))
    blobs.save_bundle(bundle)
    assert stored_content(bundle) == CONTENT_BY_NAME
    assert len(files_in(store)) == len(CONTENT_BY_NAME) + 1


def test_no_file_gets_its_name_if_the_disk_is_full_when_they_are_synced(bundle, store, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing_with(errno.ENOSPC))
    with pytest.raises(OSError, match="No space"):
        blobs.save_bundle(bundle)
    assert files_in(store) == []


def test_a_copy_that_fills_the_disk_leaves_nothing_behind(bundle, store, monkeypatch):
    def link_and_fill_the_disk(source, target):
        monkeypatch.setattr(os, "fsync", failing_with(errno.ENOSPC))
        raise OSError(errno.EXDEV, "Another file system")

    monkeypatch.setattr(os, "link", link_and_fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        blobs.save_bundle(bundle)
    assert files_in(store) == []


def test_a_save_that_was_killed_has_no_file_list_and_can_be_repeated(bundle, store, monkeypatch):
    real_link = os.link

    def link_two_files(source, target):
        if len(files_in(store)) == 2:
            raise Killed
        real_link(source, target)

    monkeypatch.setattr(os, "link", link_two_files)
    with pytest.raises(Killed):
        blobs.save_bundle(bundle)
    assert not blobs.exists(blobs.file_list_digest(bundle))

    monkeypatch.setattr(os, "link", real_link)
    blobs.save_bundle(bundle)
    assert stored_content(bundle) == CONTENT_BY_NAME
