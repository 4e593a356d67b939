import pytest

from leaderboard.formats.manifest import read_manifest


@pytest.mark.parametrize("section", [[{"internet": "true"}], "internet"])
def test_a_section_that_is_no_block_is_left_out_with_one_warning(section):
    warnings = []
    assert read_manifest({"setup": section}, {}, warnings).internet is None
    assert warnings == ["submission.yaml: setup should be a block of keys and values, so it is left out."]


@pytest.mark.parametrize("section", ["", "TODO", "~", []])
def test_a_blank_section_gives_no_warning(section):
    warnings = []
    read_manifest({"setup": section}, {}, warnings)
    assert warnings == []


@pytest.mark.parametrize(("written", "read"), [("0", 1), ("1.4", 1), ("2.6", 3)])
def test_attempts_are_rounded_with_a_warning(written, read):
    warnings = []
    assert read_manifest({"setup": {"attempts": written}}, {}, warnings).attempts == read
    assert warnings == [f"submission.yaml: setup.attempts is {written}, and is read as {read}."]


def test_whole_attempts_give_no_warning():
    warnings = []
    assert read_manifest({"setup": {"attempts": "2.0"}}, {}, warnings).attempts == 2
    assert warnings == []
