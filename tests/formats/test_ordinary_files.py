"""However a run was saved or packed, it reads as the clean one does."""

import codecs
import io
import json
import tarfile
import zipfile

import pytest

from tests.support import files
from tests.support.real import GRON, SEQTK


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def essence(submission):
    result = submission.results[GRON]
    return submission.manifest, result.outcomes, result.metrics, submission.warnings


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
    ],
    ids=["byte-order mark", "CRLF", "PowerShell", "UTF-16 without a mark"],
)
def test_encodings(read, folder, save):
    clean = essence(read(folder))
    for name, data in contents(folder).items():
        text = json.dumps(json.loads(data), indent=1) if name.endswith(".json") else data.decode()
        files.write(folder / name, save(text))
    assert essence(read(folder)) == clean


def test_unknown_keys_and_files(read, folder):
    clean = essence(read(folder))
    files.write(
        folder / "submission.yaml", files.manifest(type="agent", novel=[1, {}]) | {"future": {"a": 1}}
    )
    files.write(folder / "_stats/novel.json", "not even JSON")
    assert essence(read(folder)) == clean


@pytest.mark.parametrize(
    ("rename", "clutter"),
    [
        (
            lambda name: f"My Run/{name}",
            ["__MACOSX/My Run/._submission.yaml", "My Run/.DS_Store", "My Run/._score.json"],
        ),
        (lambda name: "run\\" + name.replace("/", "\\"), ["run\\Thumbs.db"]),
        (lambda name: f"./{name}", []),
        (lambda name: f"/home/someone/results/{name}", []),
    ],
    ids=["Mac", "Windows", "dot", "absolute"],
)
@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_archives(read, folder, tmp_path, rename, clutter, kind):
    members = {rename(name): data for name, data in contents(folder).items()} | dict.fromkeys(
        clutter, b"\0\5"
    )
    path = tmp_path / f"packed.{kind}"
    with zipfile.ZipFile(path, "w") if kind == "zip" else tarfile.open(path, "w:gz") as packed:
        for name, data in members.items():
            if kind == "zip":
                packed.writestr(name, data)
            else:
                info = tarfile.TarInfo(name)
                info.size = len(data)
                packed.addfile(info, io.BytesIO(data))
    assert read(path) == read(folder)


def test_a_manifest_is_read_as_written(read, folder):
    system = "system:\n  model: 5.10\n  release_date: 2026-10-01\n  is_os_model: yes\nsetup:\n  attempts: 3\n"
    files.write(folder / "submission.yaml", system)
    files.write(folder / "_stats/languages.json", {GRON: "py"})
    submission = read(folder)
    about = submission.manifest
    assert (about.model, str(about.release_date), about.open_weights, about.attempts) == (
        "5.10",
        "2026-10-01",
        True,
        3,
    )
    assert submission.results[GRON].language == "py"


def test_no_result_file_is_passed_over(read, folder):
    files.write(folder / f"batch2/{SEQTK}/{SEQTK}.eval.json", files.evaluation(files.records(task=SEQTK)))
    files.write(folder / "calls.json", {SEQTK: 7})
    assert {task: result.metrics.get("calls") for task, result in read(folder).results.items()} == {
        GRON: None,
        SEQTK: 7,
    }


@pytest.mark.parametrize("name", ["eval.json", f"{GRON}.eval.json", f"{GRON}.eval (1).json", "results"])
def test_a_lone_eval_file(read, folder, tmp_path, name):
    lone = files.write(tmp_path / name, files.evaluation(files.records(failing=24)))
    assert read(lone).results[GRON].outcomes == read(folder).results[GRON].outcomes


@pytest.mark.parametrize("name", ["score.json", "my scores.json"])
def test_a_lone_score_file(read, tmp_path, name):
    assert read(files.write(tmp_path / name, {GRON: 0.5})).results[GRON].score == 0.5
