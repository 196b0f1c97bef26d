"""Ranking quality with no server, for trying designs: `python -m benchmarks.ranking [FOLDER]`.

Each figure is also given for the odd and the even queries. Keep a change only if it helps both.
"""

import argparse
import hashlib
import json
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hermit.search.embedding import Embedder
from hermit.search.index import Index
from hermit.search.model import MODEL_ID, default_folder, fetch_model
from hermit.search.ranking import rank

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "retrieval"


@dataclass
class Query:
    text: str
    vector: bytes | None
    relevant: set[str]


@dataclass
class Collection:
    family: str
    index: Index
    queries: list[Query]


def cached_vectors(embedder: Embedder, texts: list[str]) -> list[bytes]:
    digest = hashlib.sha256(json.dumps([MODEL_ID, texts]).encode()).hexdigest()
    cache = Path(tempfile.gettempdir()) / f"hermit-vectors-{digest[:16]}.json"
    if not cache.exists():
        cache.write_text(json.dumps([vector.hex() for vector in embedder.embed(texts)]))
    return [bytes.fromhex(vector) for vector in json.loads(cache.read_text())]


def load(path: Path, embedder: Embedder | None) -> Collection:
    content = json.loads(path.read_text(encoding="utf-8"))
    texts = [entry["text"] for entry in content["memories"] + content["queries"]]
    vectors = dict(zip(texts, cached_vectors(embedder, texts), strict=True)) if embedder else {}
    index = Index()
    for memory in content["memories"]:
        index.put(memory["id"], memory["text"], vectors.get(memory["text"]))
    queries = [Query(q["text"], vectors.get(q["text"]), set(q["relevant"])) for q in content["queries"]]
    return Collection(path.stem.split("-")[0], index, queries)


def measure(index: Index, query: Query) -> list[float]:
    """Recall@5, Recall@10, the reciprocal rank, and whether nothing was found."""
    hits = [id in query.relevant for id in rank([index], query.text, query.vector, limit=10)]
    reciprocal_rank = 1 / (hits.index(True) + 1) if any(hits) else 0
    return [sum(hits[:5]) / len(query.relevant), sum(hits) / len(query.relevant), reciprocal_rank, not hits]


def unrelated_refused(collections: list[Collection]) -> float:
    """How often a question about daily life finds nothing among code, and the other way round."""
    refused = [
        not rank([searched.index], query.text, query.vector, limit=1)
        for searched in collections
        for asking in collections
        if (searched.family == "locomo") != (asking.family == "locomo")
        for query in asking.queries[::4]
    ]
    return sum(refused) / len(refused) if refused else float("nan")


def report(collections: list[Collection]) -> None:
    families = defaultdict(list)
    for collection in collections:
        families[collection.family] += [measure(collection.index, query) for query in collection.queries]
    rows = {family: np.mean(results, axis=0) for family, results in families.items()}
    for name, part in {"odd": slice(1, None, 2), "even": slice(0, None, 2), "mean": slice(None)}.items():
        rows[name] = np.mean([np.mean(results[part], axis=0) for results in families.values()], axis=0)
    print(f"{'':10}{'Recall@5':>10}{'Recall@10':>10}{'MRR@10':>10}{'Empty':>10}")
    for name, figures in rows.items():
        print(f"{name:10}" + "".join(f"{figure:10.3f}" for figure in figures))
    print(f"Unrelated queries that found nothing: {unrelated_refused(collections):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--keywords-only", action="store_true", help="rank as if the model were missing")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.json"))
    if not paths:
        parser.error(f"no collections (*.json) in {arguments.folder}")
    embedder = None
    if not arguments.keywords_only:
        fetch_model(default_folder())
        embedder = Embedder(default_folder())
    report([load(path, embedder) for path in paths])


if __name__ == "__main__":
    main()
