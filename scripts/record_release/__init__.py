"""Records what a release stores and answers, for the tests in tests/releases. See docs/releases.md.

Nothing here imports the project's own modules, because their names differ from release to release.
"""
