"""Short ways to put memories in and read them back, over REST."""

import re
from urllib.parse import quote

from hermit.exports.exporting import EXPORT_FORMAT


def path(project, ending=""):
    return f"/projects/{quote(project, safe='')}{ending}"


def post(user, text, project="shop", **fields):
    return user.api.post(path(project, "/memories"), json={"text": text, **fields})


def save(user, text, project="shop", **fields):
    response = post(user, text, project, **fields)
    assert response.status_code in (200, 201), response.text
    return response.json()["memory"]


def fill(user, memories, project="shop"):
    """Many at once, through restore. Each is a text or an exported memory."""
    listed = [{"text": memory} if isinstance(memory, str) else memory for memory in memories]
    while True:
        response = user.api.post(
            path(project, "/restore"), json={"format": EXPORT_FORMAT, "memories": listed, "share": True}
        )
        assert response.status_code == 200, response.text
        if not response.json()["remaining"]:
            return


def exported(user, project="shop"):
    """Every memory, oldest first, at no charge. A project that does not exist has none."""
    memories, cursor = [], ""
    while cursor is not None:
        response = user.api.get(path(project, "/export"), params={"cursor": cursor})
        if response.status_code == 404:
            return []
        memories += response.raise_for_status().json()["memories"]
        cursor = response.json()["next"]
    return memories


def texts(user, project="shop"):
    return [memory["text"] for memory in exported(user, project)]


def search(user, query, project="shop", **parameters):
    response = user.api.get(path(project, "/memories"), params={"q": query, **parameters})
    return [memory["text"] for memory in response.raise_for_status().json()["memories"]]


def context(user, project="shop", **parameters):
    return user.api.get(path(project, "/context"), params=parameters).raise_for_status().json()


def id_in(text):
    return re.search(r"\[([0-9a-f]{8})\]", text)[1]


def error_of(response):
    return response.status_code, response.json()["error"]["code"]


def bullets(count, word="Rule"):
    return "\n".join(f"- {word} number {number} holds" for number in range(count))
