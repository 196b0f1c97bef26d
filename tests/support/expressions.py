"""Expressions that DynamoDB refuses and ministack accepts."""

import re


def check_expressions(request):
    for part in (request, *(action for item in request.get("TransactItems", ()) for action in item.values())):
        condition, change = part.get("ConditionExpression", ""), part.get("UpdateExpression", "")
        assert not re.search(r"[+-]", condition), f"A condition cannot do arithmetic: {condition}"
        clauses = re.findall(r"(?<![#:\w])(?:SET|ADD|REMOVE|DELETE)\b", change.upper())
        assert len(clauses) == len(set(clauses)), f"A clause may appear only once: {change}"
        assert not re.search(r"[+-][^=]*[+-]", change), f"A sum has two terms: {change}"
