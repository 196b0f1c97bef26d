"""Expressions that DynamoDB refuses and ministack accepts."""

import re


def expression_faults(request):
    if request.service != "dynamodb" or "Expression" not in request.text:
        return
    whole = request.parameters
    for part in (whole, *(action for item in whole.get("TransactItems", ()) for action in item.values())):
        condition, change = part.get("ConditionExpression", ""), part.get("UpdateExpression", "")
        clauses = re.findall(r"(?<![#:\w])(?:SET|ADD|REMOVE|DELETE)\b", change.upper())
        if re.search(r"[+-]", condition):
            yield f"DynamoDB does no arithmetic in a condition: {condition}"
        if len(clauses) != len(set(clauses)):
            yield f"DynamoDB takes each clause only once: {change}"
        if re.search(r"[+-][^=]*[+-]", change):
            yield f"DynamoDB adds only two terms: {change}"
