"""Text reads the same in every supported encoding, and JSON as Python's json module writes it."""

import codecs
import json

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import MAX_JSON_VALUES, load_json, load_yaml
from leaderboard.formats.evals import read_error_output, read_eval_statuses
from leaderboard.formats.text import as_utf8
from tests.support import files
from tests.support.real import GRON

UNICODE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WESTERN_NAMES = ["é", "µ", "½", "€5", "José", "Straße", "Œuvre™", "“Best” – so far…", "ÄÖÜäöüß", "plain"]
OTHER_NAMES = ["模型", "Łódź", "Модель", "🙂"]
TEST_NAME = "test_größe_模型"


def eval_json(failure_text, **unused_keys):
    return files.evaluation([(f"b/{TEST_NAME}", "failure")], {"text": failure_text}, **unused_keys)


@pytest.mark.parametrize("encoding", [*UNICODE_ENCODINGS, "cp1252"])
def test_a_tiny_manifest_reads_as_written(encoding):
    names = WESTERN_NAMES if encoding == "cp1252" else WESTERN_NAMES + OTHER_NAMES
    for name in names:
        for line_end in ("", "\n", "\r\n"):
            assert load_yaml(f"m: {name}{line_end}".encode(encoding), "a.yaml", 5) == {"m": name}


@pytest.mark.parametrize("encoding", [*UNICODE_ENCODINGS, "cp1252"])
def test_a_table_with_one_late_accent_reads_as_written(read, tmp_path, encoding):
    text = "task,score,model\n" + ",,\n" * 50_000 + f"{GRON},1,Café\n"
    assert read(files.write(tmp_path / "table.csv", text.encode(encoding))).manifest.model == "Café"


def test_a_byte_that_windows_1252_lacks_spoils_no_accent():
    assert as_utf8(b"\x81 Jos\xe9", "a.csv").decode().endswith(" José")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf_16_that_is_cut_inside_a_character_is_refused(read, tmp_path, encoding):
    table = f"task,score\n{GRON},1\n".encode(encoding)[:-1]
    with pytest.raises(LeaderboardError, match=r"a\.csv is not readable text"):
        read(files.write(tmp_path / "a.csv", table))
    with pytest.raises(LeaderboardError, match=r"a\.yaml is not valid YAML"):
        load_yaml("model: M".encode(encoding)[:-1], "a.yaml", 5)


@pytest.mark.parametrize("encoding", UNICODE_ENCODINGS)
def test_what_pythons_json_module_writes_is_read(encoding):
    document = eval_json("before \udc80 after 🙂", time=float("nan"), limit=float("-inf"))
    data = json.dumps(document).encode(encoding)
    assert list(read_eval_statuses(data, "eval.json").status_by_test) == [f"b/{TEST_NAME}"]
    assert read_error_output(data, None).failures[f"b/{TEST_NAME}"].text == "before \ufffd after 🙂"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("unused_value", [1, float("nan")])
def test_an_invalid_byte_in_failure_text_spoils_nothing_else(mark, unused_value):
    text = json.dumps(eval_json("größe BYTE", time=unused_value), ensure_ascii=False)
    data = mark + text.encode().replace(b"BYTE", b"\xff")
    assert list(read_eval_statuses(data, "eval.json").status_by_test) == [f"b/{TEST_NAME}"]
    assert read_error_output(data, None).failures[f"b/{TEST_NAME}"].text == "größe \ufffd"


def test_an_invalid_byte_in_a_stats_file_is_replaced(read, folder):
    files.write(folder / "_stats/languages.json", f'{{"{GRON}": "c\xe9"}}'.encode("cp1252"))
    assert read(folder).results[GRON].language == "c\ufffd"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_error_names_its_key_in_any_encoding(encoding):
    document = files.evaluation([("b/t", "ok")], time=float("nan"))
    with pytest.raises(LeaderboardError, match=r"test_results\[0\]\.status"):
        read_eval_statuses(json.dumps(document).encode(encoding), "eval.json")


def test_json_that_is_cut_anywhere_is_called_cut_off():
    data = json.dumps({"a": [1.5e-9, -2, True, None, float("nan")], "é🙂\n": {}}, indent=1).encode()
    for length in range(1, len(data)):
        with pytest.raises(LeaderboardError, match="is cut off"):
            load_json(data[:length], "a.json", dict)


def test_loose_json_with_millions_of_values_is_refused():
    with pytest.raises(LeaderboardError, match="8,000,000 values"):
        read_eval_statuses(b'{"a": NaN, "b": [' + b"[]," * (MAX_JSON_VALUES // 2) + b"[]]}", "eval.json")


def test_a_trailing_comma_is_named_with_its_line():
    with pytest.raises(LeaderboardError, match="at line 2: trailing comma"):
        load_json(b'{"a": 1,\n}', "a.json", dict)
