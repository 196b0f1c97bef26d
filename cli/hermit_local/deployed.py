"""`hermit admin --stack`: the same orders, on a deployed table, with the operator's own AWS credentials."""

import os
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError, NoRegionError

from hermit.errors import HermitError
from hermit.runtime import Runtime, aws_client
from hermit.settings import Settings
from hermit_local.admin import ACCOUNT_ORDERS

# The template's outputs, by the setting that each one gives.
_OUTPUTS = {
    "HERMIT_URL": "Url",
    "HERMIT_TABLE": "TableName",
    "HERMIT_KMS_KEY": "RootKeyArn",
    "HERMIT_FREE_CREDITS": "FreeCredits",
}


def ask_deployed(
    stack: str, order: str, *, region: str | None = None, profile: str | None = None, **arguments: Any
) -> Any:
    try:
        # The AWS command line reads AWS_REGION, but boto3 reads only AWS_DEFAULT_REGION.
        boto3.setup_default_session(
            profile_name=profile, region_name=region or os.environ.get("AWS_REGION") or None
        )
        return ACCOUNT_ORDERS[order](Runtime(_settings_of(stack)), **arguments)
    except NoRegionError:
        raise HermitError(f"Say which region the stack {stack} is in, with --region or AWS_REGION.") from None
    except (BotoCoreError, ClientError) as error:
        raise HermitError(f"Cannot use the stack {stack}: {error}") from None


def _settings_of(stack: str) -> Settings:
    if not stack.strip():
        raise HermitError("--stack needs the name of a stack.")
    [described] = aws_client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    outputs = {output["OutputKey"]: output["OutputValue"] for output in described.get("Outputs", [])}
    if missing := [name for name in _OUTPUTS.values() if name not in outputs]:
        raise HermitError(
            f"The stack {stack} has no output {missing[0]}. Is it a finished Hermit deployment?"
        )
    settings = {setting: outputs[name] for setting, name in _OUTPUTS.items()}
    parameters = {one["ParameterKey"]: one["ParameterValue"] for one in described.get("Parameters", [])}
    return Settings.from_environment(settings | {"HERMIT_METERING": parameters.get("Metering", "")})
