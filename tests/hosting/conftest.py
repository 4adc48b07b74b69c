import shutil

import pytest

from tests.hosting.servers import Covaria, Redis


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    server = Redis(tmp_path_factory.mktemp("redis"))
    yield server
    server.kill()


@pytest.fixture
def covaria():
    """Starts the command, with these arguments."""
    started = []
    yield lambda *arguments: started.append(Covaria(*arguments)) or started[-1]
    for one in started:
        one.kill()
