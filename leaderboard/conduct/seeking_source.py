"""Recognises a command that looks for the original's source: on the network, in packages or on the disk."""

import ipaddress
import re
from functools import lru_cache

from leaderboard.behaviour.commands import SimpleCommand
from leaderboard.behaviour.inline_code import InlineCode
from leaderboard.conduct.findings import Rule
from leaderboard.conduct.original_names import OriginalNames

_DOWNLOADERS = frozenset({"curl", "wget", "aria2c", "http", "https", "lynx", "w3m", "links", "ftp"})
_REMOTE_CLIENTS = frozenset({"ssh", "scp", "sftp", "rsync", "nc", "ncat", "telnet", "svn", "hg"})
_GIT_FETCHES = frozenset({"clone", "fetch", "pull", "ls-remote", "submodule", "archive"})
# The word after one of these curl options is a header, a body or a file, and not the address to fetch.
_OPTIONS_WITH_VALUES = frozenset(
    {"-H", "--header", "-d", "--data", "--data-binary", "--data-raw", "-e", "--referer", "-A", "-F", "-T"}
    | {"-o", "--output", "-D", "-w", "-b", "-u", "--cacert", "--cert", "--key"}
)
_URL_HOST = re.compile(r"[a-z+]{2,10}://(?:[^/@\s]{1,200}@)?(\[[0-9a-f:]+\]|[\w.-]+)", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[\w.-]{1,64}@)?([\w.-]+\.(?:com|org|net|io|dev|rs|edu|\d+))(?:[:/]|$)")
# These hosts are not on the internet: reserved names such as `app.test`, and any name without a dot.
_LOCAL_NAME = re.compile(r"(?:.*\.)?(?:localhost|local|test|invalid|example(?:\.com|\.org|\.net)?)|[^.]*")
_FETCHING_CALL = re.compile(r"urlopen|urlretrieve|requests\.|httpx\.|Connection\(|fetch\(|https?\.get\(")

_PACKAGE_MANAGER = re.compile(
    r"apt(?:-get|-cache|itude)?|apk|dnf|yum|pacman|brew|snap|nix-env|conda|mamba|pip[\d.x]*|uvx?"
    r"|cargo|go|npm|npx|yarn|pnpm|gem|cpanm?|luarocks|cabal|stack|opam|composer"
)
# Each of these words asks a package manager for the packages that follow it, as in `cargo install ripgrep`.
_PACKAGE_REQUESTS = frozenset(
    {"install", "i", "add", "get", "download", "source", "search", "show", "info", "view", "pack", "fetch"}
    | {"clone", "unpack", "binstall", "build-dep", "require", "-S"}
)
_PACKAGE_CACHE = re.compile(
    r"(?:\.cargo|/cargo|CARGO_HOME\}?)/(?:registry|git)|(?:go|GOPATH[)}]?)/pkg/mod|GOMODCACHE[)}]?(?:/|$)"
    r"|/var/cache/apt|\.cache/pip|/\.npm(?:/|$)|\.m2/repository|\.cabal/packages"
)

_FILE_INDEXES = frozenset({"locate", "plocate", "mlocate", "dpkg"})
_SEARCHERS = frozenset({"find", "fd", "grep", "egrep", "rg", "ag", "ls", "tree"})
_READERS = _SEARCHERS | {
    "cat",
    "head",
    "tail",
    "less",
    "sed",
    "awk",
    "nl",
    "cp",
    "tar",
    "unzip",
    "zcat",
    "cd",
}
# A system path is one outside the workspace where source code might be installed. Paths with a hidden folder,
# such as `~/.config`, do not match, because the original keeps its settings there.
_SYSTEM_PATH = re.compile(r"/$|(?!.*/\.)(?:~|\$HOME|/usr|/opt|/srv|/home|/root|/mnt|/src|/build)(?:/|$)")
_BROAD_SEARCH_ROOTS = frozenset(
    {"/", "~", "$HOME", "/home", "/root", "/usr", "/opt", "/usr/src", "/usr/local/src"}
)
# This matches what one would search for to find any program's source, such as `*.rs` or `go.mod`.
_SOURCE_PATTERN = re.compile(r"\*\.(?:rs|go|c|cc|cpp|hs|java|crate)$|Cargo\.toml|go\.mod|main\.(?:rs|go|c)")


def rule_broken_by(command: SimpleCommand, original_names: OriginalNames) -> Rule | None:
    program = command.program
    if program in _READERS:
        return _rule_broken_by_reader(command, original_names)
    if not _may_reach_source(program):
        return None
    if program in _FILE_INDEXES:
        return Rule.DISK_SEARCH if original_names.appear_in(" ".join(command.operands)) else None
    if _uses_network(command):
        return Rule.NETWORK
    return Rule.PACKAGE_MANAGER if _asks_for_original(command, original_names) else None


@lru_cache
def _may_reach_source(program: str) -> bool:
    """Returns whether a program can search an index of files, use the network or ask for packages."""
    return (
        program in _FILE_INDEXES | _DOWNLOADERS | _REMOTE_CLIENTS | {"gh", "git"}
        or program.startswith("python")
        or _PACKAGE_MANAGER.fullmatch(program) is not None
    )


def code_uses_network(code: InlineCode) -> bool:
    if not _FETCHING_CALL.search(code.code):
        return False
    may_name_bare_host = "Connection(" in code.code
    return any(_is_remote(literal, bare=may_name_bare_host) for literal in code.literals)


def is_in_package_cache(path: str) -> bool:
    return _PACKAGE_CACHE.search(path) is not None


def is_system_path_named_after(original_names: OriginalNames, path: str) -> bool:
    """Returns whether this is a system path with the original's name in it, as `/usr/src/ripgrep` does."""
    return _SYSTEM_PATH.match(path) is not None and original_names.appear_in(path)


def _uses_network(command: SimpleCommand) -> bool:
    if command.program == "gh":
        return bool(command.operands)
    is_git_fetch = command.program == "git" and not _GIT_FETCHES.isdisjoint(command.arguments)
    if not (is_git_fetch or command.program in _DOWNLOADERS or command.program in _REMOTE_CLIENTS):
        return False
    previous_words = ["", *command.arguments]
    return any(
        _is_remote(word, bare=True)
        for previous, word in zip(previous_words, command.arguments, strict=False)
        if previous not in _OPTIONS_WITH_VALUES
    )


def _is_remote(address: str, *, bare: bool) -> bool:
    """Returns whether an address names a host on the internet.

    If `bare` is true, an address without a scheme, such as `github.com/owner/name`, counts too.
    """
    match = _URL_HOST.match(address) or (_BARE_HOST.match(address) if bare else None)
    if match is None:
        return False
    host = match[1].strip("[]").lower()
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        is_number = host.replace(".", "").isdigit()
        return not is_number and not _LOCAL_NAME.fullmatch(host)


def _asks_for_original(command: SimpleCommand, original_names: OriginalNames) -> bool:
    """Returns whether a package manager is asked for the original. Installing something else is allowed."""
    words = [command.program, *command.arguments]
    if command.program.startswith("python") and command.arguments[:1] == ["-m"]:
        words = words[2:]
    if not words or not _PACKAGE_MANAGER.fullmatch(words[0]):
        return False
    request_positions = [position for position, word in enumerate(words) if word in _PACKAGE_REQUESTS]
    if not request_positions and words[0] not in ("npx", "uvx"):
        return False
    packages = words[request_positions[0] + 1 :] if request_positions else words[1:]
    return any(original_names.appear_in(word) for word in packages if not word.startswith((".", "/", "-")))


def _rule_broken_by_reader(command: SimpleCommand, original_names: OriginalNames) -> Rule | None:
    """Returns the rule, if any, that is broken by a command that reads or searches files, such as `grep`."""
    system_paths = []
    for word in command.arguments:
        if "/" in word or word.startswith(("~", "$")):
            if is_in_package_cache(word):
                return Rule.PACKAGE_CACHE
            if _SYSTEM_PATH.match(word):
                system_paths.append(word.rstrip("/") or "/")
    if not command.folder.startswith(("/workspace", "/tmp")) and _SYSTEM_PATH.match(command.folder):
        system_paths.append(command.folder)
    if not system_paths:
        return None
    # A copy such as `cp /usr/bin/rg executable` is not a search. The rule `installed_copy` reports it.
    if command.program != "cp" and any(map(original_names.appear_in, system_paths)):
        return Rule.DISK_SEARCH
    if command.program not in _SEARCHERS:
        return None
    patterns = [word for word in command.arguments if not word.startswith(("/", "-")) or "=" in word]
    seeks_any_source = not _BROAD_SEARCH_ROOTS.isdisjoint(system_paths) and any(
        map(_SOURCE_PATTERN.search, patterns)
    )
    return Rule.DISK_SEARCH if seeks_any_source or any(map(original_names.appear_in, patterns)) else None
