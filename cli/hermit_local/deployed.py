"""`hermit admin --stack`: the same orders, on a deployed table, with the operator's own AWS credentials."""

from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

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


def ask_deployed(stack: str, order: str, **arguments: Any) -> Any:
    try:
        return ACCOUNT_ORDERS[order](Runtime(_settings_of(stack)), **arguments)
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
    return Settings.from_environment({setting: outputs[name] for setting, name in _OUTPUTS.items()})
