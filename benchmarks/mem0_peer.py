"""mem0 in its own environment, timing one request at a time for benchmarks/speed.py.

It runs in its fastest form: in process, with `infer=False`, dense search only, and on-disk Qdrant.
Each line on stdin is [verb, store, argument]; the answer is the seconds that it took.
"""

import json
import os
import sys
import tempfile
import time

MODEL = "Xenova/all-MiniLM-L6-v2"


def open_store(folder: str, name: str):
    from mem0 import Memory

    qdrant = {"path": f"{folder}/{name}", "on_disk": True, "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": MODEL, "embedding_dims": 384}},
            "vector_store": {"provider": "qdrant", "config": qdrant},
            # Demanded, although it is never called.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"},
            },
            "history_db_path": f"{folder}/{name}.db",
        }
    )
    memory.vector_store._bm25_encoder = False
    return memory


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
    stores = {}
    for line in sys.stdin:
        verb, name, argument = json.loads(line)
        if name not in stores:
            stores[name] = open_store(folder, name)
        start = time.perf_counter()
        if verb == "search":
            stores[name].search(argument, filters={"user_id": "demo"}, top_k=10)
        else:
            for text in argument:
                stores[name].add(text, user_id="demo", infer=False)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        serve(scratch)
