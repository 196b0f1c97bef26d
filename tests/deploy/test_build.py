"""What `make deploy` would upload."""

import json
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hermit.search.model import is_fetched
from hermit_local.template import read_template
from tests.deploy.tools import ROOT, SAM, parts_of

_ELF_ARM64 = 183
_LAMBDA_LIMIT_BYTES = 250 * 1024 * 1024


def test_the_template_is_valid(sam):
    assert "is a valid SAM Template" in sam.run("validate", "--lint")


def test_the_layers_pin_everything_that_the_server_needs():
    lines = [
        line for file in ROOT.glob("layers/*/requirements.txt") for line in file.read_text().splitlines()
    ]
    pinned = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, ["httpx", *project["optional-dependencies"]["server"]]):
        assert pinned[canonicalize_name(needed.name)] in needed.specifier


@pytest.mark.parametrize("function", read_template().functions)
def test_a_function_and_its_layers_fit_in_lambda(built_for_lambda, function):
    files = [
        file for part in parts_of(function, built_for_lambda) for file in part.rglob("*") if file.is_file()
    ]
    size = sum(file.stat().st_size for file in files)
    print(f"{function}: {size / 2**20:.0f} MB unzipped")
    assert 0 < size < _LAMBDA_LIMIT_BYTES


def test_every_binary_is_for_arm64(built_for_lambda):
    libraries = [file for file in built_for_lambda.rglob("*.so*") if file.is_file()]
    heads = [head for file in libraries if (head := file.read_bytes()[:20]).startswith(b"\x7fELF")]
    assert {int.from_bytes(head[18:], "little") for head in heads} == {_ELF_ARM64}


def test_all_code_is_compiled_and_the_model_is_included(built_for_lambda):
    for source in built_for_lambda.rglob("*.py"):
        assert (source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc").exists()
    assert is_fetched(built_for_lambda / "SearchLayer/model")


def test_sam_local_would_pass_on_every_exposed_setting(sam, served):
    """`sam local invoke` needs Docker, so this asks SAM's own reader which variables it can set."""
    program = """
import json
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider
functions = SamFunctionProvider(SamLocalStackProvider.get_stacks("template.yaml")[0]).get_all()
print(json.dumps([list(function.environment["Variables"]) for function in functions]))
"""
    printed = subprocess.check_output([SAM.with_name("python"), "-c", program], cwd=ROOT)
    served.start("--expose-aws", "0")
    given = json.loads((served.data / "sam-env.json").read_text())["Parameters"]
    assert [given.keys() - set(declared) for declared in json.loads(printed)] == [set()] * 9
