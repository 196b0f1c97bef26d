"""Finds the changes to a JSON Schema that would break a program written against the old one."""


def breaks(old, new, documents, *, sent, at):
    """`sent` is true for what programs send, which may only loosen, and false for what they read."""
    was, now = (_options(schema, document) for schema, document in zip((old, new), documents, strict=True))
    narrow, wide = (was, now) if sent else (now, was)
    if None not in wide and (lost := narrow.keys() - wide.keys()):
        yield f"{at}: type {lost}"
    for kind in was.keys() & now.keys():
        before, after = was[kind], now[kind]
        if sent and "enum" in after and not set(before.get("enum", [None])) <= set(after["enum"]):
            yield f"{at}: fewer values"
        required = set(before.get("required", ())), set(after.get("required", ()))
        if changed := required[1] - required[0] if sent else required[0] - required[1]:
            yield f"{at}: required {changed}"
        for name, field in before.get("properties", {}).items():
            if name not in after.get("properties", {}):
                yield f"{at}.{name}: gone"
            else:
                yield from breaks(field, after["properties"][name], documents, sent=sent, at=f"{at}.{name}")
        if "items" in before:
            yield from breaks(before["items"], after.get("items", {}), documents, sent=sent, at=f"{at}[]")


def api_breaks(old, new):
    for path, operations in old["paths"].items():
        for method, before in operations.items():
            at, after = f"{method} {path}", new["paths"].get(path, {}).get(method)
            if after is None:
                yield f"{at}: gone"
                continue
            yield from breaks(_inputs(before), _inputs(after), (old, new), sent=True, at=at)
            yield from breaks(_outputs(before), _outputs(after), (old, new), sent=False, at=at)


def _options(schema, document):
    while "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        return {kind: option for part in schema["anyOf"] for kind, option in _options(part, document).items()}
    return {schema.get("type"): schema}


def _json_of(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _inputs(operation):
    given = operation.get("parameters", [])
    fields = {each["name"]: each["schema"] for each in given} | {
        "body": _json_of(operation.get("requestBody", {}))
    }
    return {
        "type": "object",
        "properties": fields,
        "required": [each["name"] for each in given if each["required"]],
    }


def _outputs(operation):
    return {
        "type": "object",
        "properties": {status: _json_of(reply) for status, reply in operation["responses"].items()},
    }
