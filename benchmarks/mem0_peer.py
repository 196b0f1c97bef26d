"""mem0 in its own environment, timing one request at a time for benchmarks/speed.py.

It runs in its fastest form: in process, with `infer=False` and dense search only. FAISS searches faster, and
Qdrant's local mode saves faster, so both are offered. Each line on stdin is [verb, store, size, argument],
and the answer is the seconds that it took. A call that fails ends the process.
"""

import json
import os
import sys
import tempfile
import time
import uuid
from functools import cache

MODEL = "Xenova/all-MiniLM-L6-v2"
STORES = {"faiss": {"distance_strategy": "inner_product"}, "qdrant": {"on_disk": True}}


def open_store(folder: str, store: str, size: int):
    from mem0 import Memory

    path = f"{folder}/{store}-{size}"
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": MODEL, "embedding_dims": 384}},
            "vector_store": {
                "provider": store,
                "config": {"path": path, "embedding_model_dims": 384} | STORES[store],
            },
            # Demanded, although it is never called.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"},
            },
            "history_db_path": f"{path}.db",
        }
    )
    memory.vector_store._bm25_encoder = False
    return memory


def fill(memory, lines: list[list[str]], embed) -> None:
    """One bulk insert, of rows shaped like mem0's own. A numbered copy has its original's vector."""
    [added] = memory.add(lines[0][0], user_id="demo", infer=False)["results"]
    payload = memory.vector_store.get(added["id"]).payload
    memory.vector_store.insert(
        vectors=[embed(original) for _, original in lines[1:]],
        payloads=[payload | {"data": text, "text_lemmatized": text} for text, _ in lines[1:]],
        ids=[str(uuid.uuid4()) for _ in lines[1:]],
    )


def serve(folder: str) -> None:
    os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    os.environ["MEM0_DIR"] = folder
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(
        MODEL,
        PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=MODEL),
        dim=384,
        model_file="onnx/model.onnx",
    )
    # onnxruntime would start a thread for each of the machine's cores, even where it may use only one.
    start_model, cores = TextEmbedding.__init__, len(os.sched_getaffinity(0))
    TextEmbedding.__init__ = lambda *given, **named: start_model(*given, **named | {"threads": cores})
    opened = cache(lambda store, size: open_store(folder, store, size))
    embed = cache(lambda text: list(map(float, memory.embedding_model.embed(text, "add"))))
    for line in sys.stdin:
        verb, store, size, argument = json.loads(line)
        memory, start = opened(store, size), time.perf_counter()
        if verb == "fill":
            fill(memory, argument, embed)
        elif verb == "search":
            assert memory.search(argument, filters={"user_id": "demo"}, top_k=10)["results"]
        else:
            assert memory.add(argument, user_id="demo", infer=False)["results"]
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        serve(scratch)
