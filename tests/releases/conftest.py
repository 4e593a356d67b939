def pytest_configure(config):
    # The mark must be known even where pytest-xdist is not installed.
    config.addinivalue_line("markers", "xdist_group(name): pytest-xdist runs these tests on one worker")
