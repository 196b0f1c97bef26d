"""Recall quality through the running server: `python -m benchmarks.recall [FOLDER]`."""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.serving import COLLECTIONS, read_collections, running_server
from tests.support.memories import save
from tests.support.users import User


def measure(user: User, project: str, collection: dict) -> list[tuple[float, ...]]:
    """For each query: Recall@5, Recall@10, the reciprocal rank, and the default reply's characters / 4."""
    ids = {memory["id"]: save(user, memory["text"], project)["id"] for memory in collection["memories"]}
    api, results = user.api, []
    for query in collection["queries"]:
        relevant = {ids[memory_id] for memory_id in query["relevant"]}
        found = api.get(f"/projects/{project}/memories", params={"q": query["text"], "limit": 10}).json()
        hits = [memory["id"] in relevant for memory in found["memories"]]
        reply = user.tool("hermit_recall", query=query["text"], project=project).text
        rank = 1 / (hits.index(True) + 1) if any(hits) else 0
        results.append((sum(hits[:5]) / len(relevant), sum(hits) / len(relevant), rank, len(reply) / 4))
    return results


def main() -> None:
    collections = read_collections(Path(sys.argv[1]) if len(sys.argv) > 1 else COLLECTIONS)
    families = defaultdict(list)
    with running_server() as server:
        user = server.first_user()
        for name, collection in collections.items():
            families[name.split("-")[0]] += measure(user, name, collection)
    rows = {family: list(map(mean, zip(*results, strict=True))) for family, results in families.items()}
    rows["mean"] = list(map(mean, zip(*rows.values(), strict=True)))
    print(f"{'':10}{'Recall@5':>10}{'Recall@10':>10}{'MRR@10':>10}{'Reply':>10}")
    for name, figures in rows.items():
        print(f"{name:10}" + "".join(f"{figure:10.3f}" for figure in figures[:3]) + f"{figures[3]:10.0f}")


if __name__ == "__main__":
    main()
