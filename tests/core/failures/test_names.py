import pytest

from leaderboard.core.failures.names import kind_of, module_of
from leaderboard.core.failures.search_words import search_words


@pytest.mark.parametrize(
    ("test", "kind"),
    [
        ("b/tests.test_cli.test_Usage_line", "help"),
        ("b/tests.test_cli.test_help_with_invalid_flag", "errors"),
        ("b/tests.test_errors.TestHelp.test_sorting", "other"),
        ("error/tests.test_cli.test_sorting[missing.txt]", "other"),
    ],
)
def test_only_the_function_decides_the_kind(test, kind):
    assert kind_of(test) == kind


def test_a_test_without_a_module_is_still_in_a_named_group():
    assert (module_of("branch/test_a"), module_of("/test_a")) == ("branch", "/")


def test_without_a_message_the_words_come_from_the_name():
    test = "b/eval.tests.test_undocumented.test_hrun_with_basic_output[fasta]"
    assert search_words(test, headline="", message="") == ["hrun", "fasta", "undocumented"]


def test_what_the_message_quotes_comes_before_the_name():
    headline = r"assert b'unknown flag\n' in '/tmp/x: a...b'"
    message = f"{headline}\n where args=['./executable', '--no-sort', '--no-sort']"
    words = search_words("b/tests.test_cli.test_sort", headline=headline, message=message)
    assert words == ["unknown flag", "--no-sort", "sort", "cli"]
