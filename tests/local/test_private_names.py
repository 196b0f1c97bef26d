"""The local runner leans on insides of ministack and botocore. An upgrade that moves one fails here."""

import re
from importlib.metadata import requires, version
from pathlib import Path

import pytest
from ministack.services import dynamodb

from hermit_local import clients, emulator

SOURCE = Path(emulator.__file__).read_text()
USED = {*re.findall(r"dynamodb\.(_\w+)", SOURCE), *emulator._PURE_FUNCTIONS}


def test_both_are_held_at_one_version():
    declared = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert f'"ministack=={version("ministack")}"' in declared
    assert f"botocore=={version('botocore')}" in requires("ministack")


@pytest.mark.parametrize("name", sorted(USED))
def test_ministack_still_uses_each_name(name):
    assert hasattr(dynamodb, name)
    assert len(re.findall(rf"\b{name}\b", Path(dynamodb.__file__).read_text())) > 1


def test_ministack_uses_nothing_else_of_the_copy_module_that_is_replaced():
    assert set(re.findall(r"\bcopy\.(\w+)\(", Path(dynamodb.__file__).read_text())) == {"deepcopy"}


def test_botocore_still_has_the_resolver_that_is_switched_off():
    session = clients._session()
    dummy = {"aws_access_key_id": "local", "aws_secret_access_key": "local", "region_name": emulator.REGION}
    assert session.create_client("sqs", endpoint_url="http://127.0.0.1:9", **dummy)._ruleset_resolver
