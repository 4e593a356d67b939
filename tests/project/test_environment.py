"""Each number in the environment becomes the right setting, or is refused by name."""

import runpy
from operator import itemgetter

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support.real import ROOT


def limit(name):
    return lambda settings: getattr(settings["LEADERBOARD_LIMITS"], name)


def sandbox_limit(name):
    return lambda settings: settings["LEADERBOARD_SANDBOX"][name]


def same_name(*names):
    return {name: itemgetter(name) for name in names}


# Each table says how to find a variable's value among the settings.
TAKING_A_UNIT = {
    **same_name("LEADERBOARD_CACHE_BYTES", "LEADERBOARD_EVAL_FREE_BYTES", "LEADERBOARD_API_RATE"),
    "LEADERBOARD_MAX_UPLOAD_BYTES": limit("upload_bytes"),
    "LEADERBOARD_MAX_UNPACKED_BYTES": limit("unpacked_bytes"),
    "LEADERBOARD_MAX_PARSED_BYTES": limit("parsed_bytes"),
    "LEADERBOARD_MAX_MEMBERS": limit("members"),
    "LEADERBOARD_MAX_NESTING": limit("nesting"),
    "LEADERBOARD_MAX_UNLISTED_TESTS": limit("unlisted_tests"),
    "LEADERBOARD_EVAL_PROCESSES": sandbox_limit("processes"),
    "LEADERBOARD_EVAL_MEMORY_BYTES": sandbox_limit("memory_bytes"),
    "LEADERBOARD_EVAL_DISK_BYTES": sandbox_limit("disk_bytes"),
    "LEADERBOARD_EVAL_OUTPUT_BYTES": sandbox_limit("output_bytes"),
    "LEADERBOARD_EVAL_RESULTS_BYTES": sandbox_limit("results_bytes"),
}
ONE_OR_MORE = {
    **same_name("LEADERBOARD_LEASE_SECONDS"),
    "LEADERBOARD_EVAL_BUILD_SECONDS": sandbox_limit("build_seconds"),
    "LEADERBOARD_EVAL_BRANCH_SECONDS": sandbox_limit("branch_seconds"),
    "LEADERBOARD_EVAL_CPUS": sandbox_limit("cpus"),
}
ZERO_OR_MORE = same_name("LEADERBOARD_PROXIES")
PERCENT = "LEADERBOARD_VERIFY_PERCENT"
GETTERS = TAKING_A_UNIT | ONE_OR_MORE | ZERO_OR_MORE | same_name(PERCENT)


@pytest.fixture
def setting_from(monkeypatch):
    """Gives a function that loads the settings afresh with one variable, and returns what it became."""

    def load(name, value):
        monkeypatch.setenv(name, value)
        return GETTERS[name](runpy.run_path(str(ROOT / "leaderboard/project/settings.py")))

    return load


@pytest.mark.parametrize("name", TAKING_A_UNIT)
def test_every_size_and_limit_takes_a_binary_unit(setting_from, name):
    assert setting_from(name, "100") == 100
    assert setting_from(name, "2k") == 2048


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("1", 1),
        (" 4096 ", 4096),
        ("1KB", 1024),
        ("512M", 536_870_912),
        ("512m", 536_870_912),
        ("512MB", 536_870_912),
        ("512 MiB", 536_870_912),
        ("2GiB", 2_147_483_648),
        ("2gib", 2_147_483_648),
        ("1.5g", 1_610_612_736),
        ("1T", 1_099_511_627_776),
        ("", 134_217_728),
    ],
)
def test_the_spellings_of_a_size(setting_from, value, expected):
    assert setting_from("LEADERBOARD_CACHE_BYTES", value) == expected


@pytest.mark.parametrize("value", ["0", "0M", "0.5", "-1", "-1M", "M", "many", "2x", "1,5G", "1e3", "inf"])
def test_a_bad_size_is_refused(setting_from, value):
    with pytest.raises(ImproperlyConfigured) as raised:
        setting_from("LEADERBOARD_CACHE_BYTES", value)
    assert str(raised.value) == (
        f"LEADERBOARD_CACHE_BYTES is '{value}', but should be a number such as 4096 or 512M."
    )


@pytest.mark.parametrize("name", ONE_OR_MORE | ZERO_OR_MORE)
def test_a_time_or_a_count_is_a_whole_number_without_a_unit(setting_from, name):
    assert setting_from(name, "120") == 120
    for value in ("2m", "1k", "30s", "1.5", "-1", "many"):
        with pytest.raises(ImproperlyConfigured, match=f"^{name} is '{value}', but should be a whole number"):
            setting_from(name, value)


@pytest.mark.parametrize("name", ONE_OR_MORE)
def test_zero_is_refused_where_it_would_stop_all_work(setting_from, name):
    assert setting_from(name, "1") == 1
    with pytest.raises(ImproperlyConfigured, match=f"^{name} is '0', .* 1 or more"):
        setting_from(name, "0")


@pytest.mark.parametrize("name", ["LEADERBOARD_PROXIES", "LEADERBOARD_API_RATE"])
def test_zero_turns_proxies_and_the_rate_limit_off(setting_from, name):
    assert setting_from(name, "0") == 0


@pytest.mark.parametrize(("value", "expected"), [("0", 0), ("0.5", 0.5), ("2%", 2), ("99.9", 99.9), ("", 1)])
def test_a_percentage(setting_from, value, expected):
    assert setting_from(PERCENT, value) == expected


@pytest.mark.parametrize("value", ["100", "-1", "nan", "inf", "0,5", "%", "some"])
def test_a_bad_percentage_is_refused(setting_from, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{PERCENT} is '{value}', but should be a percentage"):
        setting_from(PERCENT, value)
