from hypothesis.configuration import set_hypothesis_home_dir


def pytest_configure(config):
    # Even without a database, Hypothesis would leave caches in the working directory.
    set_hypothesis_home_dir(config.rootpath / "build" / "cache" / "hypothesis")
