"""What the local runner needs to know from template.yaml."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import yaml

Resources = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Function:
    name: str
    handler: str
    timeout_seconds: int
    memory_mb: int


@dataclass(frozen=True)
class Queue:
    name: str
    function: str
    batch_size: int
    reports_failures: bool
    visibility_seconds: int
    max_receives: int
    dead_letters: str


@dataclass(frozen=True)
class Schedule:
    function: str
    expression: str


@dataclass(frozen=True)
class Template:
    functions: dict[str, Function]
    # Route key, such as `GET /healthz`, to function name.
    routes: dict[str, str]
    queues: dict[str, Queue]
    schedules: list[Schedule]
    table: dict[str, Any]


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads `!Ref Table` as `{"Ref": "Table"}`, and the other short forms likewise."""


def _short_form(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> dict[str, Any]:
    if isinstance(node, yaml.ScalarNode):
        return {tag: node.value}
    if isinstance(node, yaml.SequenceNode):
        return {tag: loader.construct_sequence(node, deep=True)}
    raise ValueError(f"template.yaml: !{tag} takes a value or a list")


_Loader.add_multi_constructor("!", _short_form)


def read_document() -> dict[str, Any]:
    text = resources.files("hermit_functions").joinpath("template.yaml").read_text(encoding="utf-8")
    document: dict[str, Any] = yaml.load(text, _Loader)
    return document


@cache
def read_template() -> Template:
    document = read_document()
    everything = {name: resource.get("Properties", {}) for name, resource in document["Resources"].items()}

    def of_type(kind: str) -> Resources:
        return {name: everything[name] for name in everything if document["Resources"][name]["Type"] == kind}

    def function_behind(route: dict[str, Any]) -> str:
        integration = everything[_referred(route["Target"])]
        return _function_name(everything[_referred(integration["IntegrationUri"])])

    declared = [
        document["Globals"]["Function"] | own for own in of_type("AWS::Serverless::Function").values()
    ]
    functions = [Function(_function_name(f), f["Handler"], f["Timeout"], f["MemorySize"]) for f in declared]
    queues = [_queue(function, source, everything) for function, source in _sources(declared, "SQS")]
    [table] = of_type("AWS::DynamoDB::Table").values()
    return Template(
        functions={function.name: function for function in functions},
        routes={r["RouteKey"]: function_behind(r) for r in of_type("AWS::ApiGatewayV2::Route").values()},
        queues={queue.name: queue for queue in queues},
        # Those that a parameter switches only keep an instance warm, and this process always is.
        schedules=[
            Schedule(name, source["Schedule"])
            for name, source in _sources(declared, "Schedule")
            if "State" not in source
        ],
        table=table,
    )


def _function_name(function: dict[str, Any]) -> str:
    return str(function["Handler"]).split(".")[1]


def _referred(reference: dict[str, str]) -> str:
    """The resource named in `!Ref X`, `!GetAtt X.Arn` or `!Sub text/${X}`."""
    [text] = reference.values()
    return re.split(r"[.}]", text.rpartition("${")[2])[0]


def _sources(functions: list[dict[str, Any]], kind: str) -> list[tuple[str, dict[str, Any]]]:
    return [
        (_function_name(function), event["Properties"])
        for function in functions
        for event in function.get("Events", {}).values()
        if event["Type"] == kind
    ]


def _queue(function: str, source: dict[str, Any], everything: Resources) -> Queue:
    name = _referred(source["Queue"])
    redrive = everything[name]["RedrivePolicy"]
    return Queue(
        name=name,
        function=function,
        batch_size=source["BatchSize"],
        reports_failures="ReportBatchItemFailures" in source.get("FunctionResponseTypes", []),
        visibility_seconds=everything[name]["VisibilityTimeout"],
        max_receives=redrive["maxReceiveCount"],
        dead_letters=_referred(redrive["deadLetterTargetArn"]),
    )
