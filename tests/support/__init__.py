"""Code that the tests, the benchmarks and the trials share."""

import pytest

# pytest explains a failed assertion only in test files and in the modules that are named here.
pytest.register_assert_rewrite("tests.support.accessibility", "tests.support.processes", "tests.support.site")
