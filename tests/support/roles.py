"""What each function's role in template.yaml allows. Every test that calls a function is held to it."""

from functools import cache

from hermit_local.template import read_document

_IN_A_TRANSACTION = {
    "Put": "PutItem",
    "Update": "UpdateItem",
    "Delete": "DeleteItem",
    "ConditionCheck": "ConditionCheckItem",
}


@cache
def allowed(function):
    """Pairs of an action and the resource's name in the template."""
    resources = {name: entry.get("Properties", {}) for name, entry in _resources().items()}
    [role] = [r["Role"]["GetAtt"] for r in resources.values() if f".{function}." in r.get("Handler", "")]
    policies = [
        resources[policy["Ref"]] for policy in resources[role.removesuffix(".Arn")]["ManagedPolicyArns"]
    ]
    return {
        (action, statement["Resource"]["GetAtt"].removesuffix(".Arn"))
        for policy in policies
        for statement in policy["PolicyDocument"]["Statement"]
        if statement["Effect"] == "Allow"
        for action in statement["Action"]
    }


def role_faults(function, request):
    operations = {request.operation}
    if request.operation == "TransactWriteItems":
        operations = {
            _IN_A_TRANSACTION[kind] for item in request.parameters["TransactItems"] for kind in item
        }
    resource = {"dynamodb": "Table", "kms": "RootKey"}.get(request.service)
    resource = resource or request.parameters["QueueUrl"].rpartition("/")[2]
    return [
        f"template.yaml does not let {function} call {request.service}:{operation} on {resource}"
        for operation in operations
        if (f"{request.service}:{operation}", resource) not in allowed(function)
    ]


@cache
def _resources():
    return read_document()["Resources"]
