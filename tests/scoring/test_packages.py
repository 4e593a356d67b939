"""The packages that tests install, and what else the official test branches expect of their container."""

import re
import shutil
import tomllib
from contextlib import closing
from unittest.mock import Mock

import pytest
from django.template.loader import render_to_string

from leaderboard.formats.task_files import write_tar_gz
from scoring.actions.connection import connect
from scoring.actions.task_images import debian_packages_for
from scoring.harness.apt_commands import packages_in_script
from scoring.sandbox.container import Container
from scoring.sandbox.container_files import ContainerFiles
from scoring.sandbox.debian_packages import install_debian_packages
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.wheels import download_wheels
from tests.support import files, packages, site, solutions
from tests.support.real import GRON, ROOT
from tests.support.solutions import RPN, solution

LIKE_AN_OFFICIAL_BRANCH = """#!/bin/bash
false && apt-get install -y greeter unobtainable
pip3 install -q --upgrade --no-index --find-links eval/wheels pytest newcomer
echo installed: $(ls /usr/share/stand-ins)
pip3 list --format=freeze
python3 -c 'import socket as s; s.socket(s.AF_INET, s.SOCK_RAW, s.IPPROTO_ICMP)' && echo raw socket
mknod /tmp/null c 1 3 && echo device file
grep CapEff /proc/self/status
echo links: $(readlink climbing absolute)
echo '<testsuite><testcase classname="t" name="a"/></testsuite>' >eval/results.xml
"""
PUT_A_MIRROR_IN_THE_WORKSPACE = """
rm -f /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/workspace ./' >/etc/apt/sources.list
dpkg-deb --field greeter.deb >Packages
stat --printf 'Filename: %n\\nSize: %s\\n' greeter.deb >>Packages
echo SHA256: $(sha256sum greeter.deb | cut -c -64) >>Packages
"""


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("apt-get update -qq && apt-get install -y -qq file >/dev/null 2>&1 || true", {"file"}),
        ("which hexdump || (sudo apt -y install bsdmainutils 2>/dev/null)", {"bsdmainutils"}),
        (
            "apt-get install -t sid -o A=b \\\n  g++ 'lua5.4' jq=1.6-2 # for tests\necho done",
            {"g++", "lua5.4", "jq"},
        ),
        ("# apt-get install file\napt-get update; pip install toml\napt-get install $MORE ./my.deb", set()),
    ],
)
def test_the_packages_that_a_script_installs(script, expected):
    assert packages_in_script(script) == expected


def test_a_task_gets_only_its_own_debian_packages(settings, tmp_path):
    script = files.write(tmp_path / "run.sh", "apt-get install -y zip")
    archives = [write_tar_gz({"./eval/run.sh": script}, tmp_path / "a.tar.gz"), script]
    needs = {task: debian_packages_for(task, []) for task in files.all_tasks()}
    assert {task: names for task, names in needs.items() if names} == {
        "eradman__entr.8e2e8b4": ["file"],
        "nuta__nsh.bdd0702": ["bsdmainutils"],
    }
    settings.LEADERBOARD_EVAL_DEBIAN_PACKAGES = ["jq", f"{RPN}:bc"]
    assert debian_packages_for(GRON, archives) == ["jq", "zip"]


def test_a_branch_like_the_official_ones_gets_what_it_needs(engine, evaluate, settings, tmp_path):
    tasks = solutions.copy_tasks_without_originals(tmp_path / "tasks")
    shutil.rmtree(tasks / RPN / "tests")
    branch = tasks / RPN / "tests/only"
    files.write(tasks / RPN / "tests.json", {"branches": {"only": {"tests": ["t.a"]}}})
    files.write(branch / "eval/run.sh", LIKE_AN_OFFICIAL_BRANCH)
    (branch / "climbing").symlink_to("../../etc/hostname")
    (branch / "absolute").symlink_to("/nowhere")
    packages.wheel(branch / "eval/wheels", "pytest", "99")
    packages.wheel(branch / "eval/wheels", "newcomer", "1")
    packages.deb(tmp_path / "debs", "greeter", depends="greeter-data")
    packages.deb(tmp_path / "debs", "greeter-data")
    packages.deb(tmp_path / "debs", "for-another-task")
    settings.LEADERBOARD_EVAL_DEBS = str(tmp_path / "debs")
    site.command("load_tasks", tasks)

    [task] = evaluate(solution(tmp_path / "run"), network=True).tasks
    lines = task.log.splitlines()
    assert (task.state, task.job.attempts) == ("scored", 1), task.log
    assert "installed: greeter greeter-data" in lines
    assert "The Debian package unobtainable could not be added" in task.log
    assert "newcomer==1" in lines
    assert re.search(r"^pytest==(?!99)", task.log, re.MULTILINE)
    # These are a build's capabilities, with NET_RAW, MKNOD and SETFCAP.
    assert {"raw socket", "device file", f"CapEff:\t{0x4FB | 1 << 13 | 1 << 27 | 1 << 31:016x}"} <= set(lines)
    assert "links: ../../etc/hostname /nowhere" in lines


def test_packages_come_from_the_images_mirror_and_a_long_command_meets_the_disk_limit(
    engine, settings, tmp_path
):
    limits = SandboxLimits(**settings.LEADERBOARD_SANDBOX | {"cpus": 1, "disk_bytes": 2**24})
    image = settings.LEADERBOARD_EVAL_BASE_IMAGE
    with closing(connect()) as connection:
        container = Container(connection, image, limits=limits, watcher=Mock(), variables={}, network=False)
        try:
            ContainerFiles(container).copy_in(
                packages.deb(tmp_path / "debs", "greeter"), "/workspace/greeter.deb"
            )
            container.run(["bash", "-c", PUT_A_MIRROR_IN_THE_WORKSPACE], timeout=60)
            # The mirror lacks git, which the image has already.
            causes = install_debian_packages(container, ["git", "greeter"], local_debs="", scratch=tmp_path)
            assert causes == {}
            assert container.run(["ls", "/usr/share/stand-ins"], timeout=60).output == "greeter\n"

            result = container.run(["bash", "-c", "head -c 17M /dev/zero >large; sleep 600"], timeout=60)
            assert (result.failed, result.output.strip()) == (
                True,
                "Stopped: it wrote over 16 MiB, the disk limit.",
            )
        finally:
            container.remove()


def test_a_result_shows_a_disk_limit_only_if_it_had_one(settings):
    def described(limits):
        return render_to_string("scoring/environment.html", {"environment": {"limits": limits}})

    limits = dict(settings.LEADERBOARD_SANDBOX)
    assert "16 GiB of memory, 8 GiB of disk, 4,096 processes" in described(limits)
    del limits["disk_bytes"]
    assert "16 GiB of memory, 4,096 processes" in described(limits)


def test_wheels_are_downloaded_by_a_pip_that_the_site_depends_on(monkeypatch, tmp_path):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert any(dependency.startswith("pip>=") for dependency in dependencies)
    for name in ("wanted", "exceptiongroup", "tomli", "typing-extensions"):
        packages.wheel(tmp_path / "index", name, "99")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    download_wheels(["wanted"], python_version="3.10", machine="x86_64", folder=tmp_path / "wheels")
    assert (tmp_path / "wheels/wanted-99-py3-none-any.whl").is_file()


def test_the_wheels_for_ci_cover_the_default_packages(settings):
    _, _, download_arguments = (ROOT / ".ci/engine").read_text().partition("pip download")
    assert set(settings.LEADERBOARD_EVAL_PACKAGES) <= set(download_arguments.split())
