"""Names programming languages. A language's code is its usual file extension, as in ProgramBench's files."""

from typing import NamedTuple


class Language(NamedTuple):
    code: str
    name: str
    # Its files may have these extensions besides the code.
    other_extensions: tuple[str, ...] = ()
    # A script without an extension names one of these programs in its first line.
    interpreters: tuple[str, ...] = ()


LANGUAGES = (
    Language("asm", "Assembly", other_extensions=("s",)),
    Language("awk", "AWK", interpreters=("awk", "gawk")),
    Language("c", "C", other_extensions=("h",)),
    Language("cpp", "C++", other_extensions=("cc", "cxx", "hh", "hpp", "hxx")),
    Language("cs", "C#"),
    Language("go", "Go"),
    Language("hs", "Haskell"),
    Language("java", "Java"),
    Language("js", "JavaScript", other_extensions=("cjs", "mjs"), interpreters=("node",)),
    Language("kt", "Kotlin"),
    Language("lua", "Lua", interpreters=("lua",)),
    Language("ml", "OCaml", other_extensions=("mli",)),
    Language("nim", "Nim"),
    Language("php", "PHP", interpreters=("php",)),
    Language("pl", "Perl", other_extensions=("pm",), interpreters=("perl",)),
    Language("py", "Python", interpreters=("python",)),
    Language("rb", "Ruby", interpreters=("ruby",)),
    Language("rs", "Rust"),
    Language("scala", "Scala"),
    Language("sh", "Shell", other_extensions=("bash",), interpreters=("sh", "bash", "dash")),
    Language("swift", "Swift"),
    Language("ts", "TypeScript"),
    Language("zig", "Zig"),
)
_NAME_BY_CODE = {language.code: language.name for language in LANGUAGES}


def language_name(code: str) -> str:
    """Returns `Rust` for `rs`, and so on. An unknown code is returned as it is."""
    return _NAME_BY_CODE.get(code, code)
