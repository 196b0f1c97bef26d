"""The background server, as real processes in a scratch home folder. `make test-service` runs these."""

import pytest

from tests.support.setting_up import Person, end_service, free_port


@pytest.fixture
def person(tmp_path):
    yield (person := Person(tmp_path))
    end_service(person.home)


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def set_up(person, port):
    person.run("setup", "--yes", "--port", port)
    return person
