"""peers.py NAME fill|search FOLDER: a vector store with Beseda's own vectors, and its model on one thread."""

import json
import os
import sqlite3
import sys
import time
import warnings
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ANONYMIZED_TELEMETRY="False")
import numpy as np
import onnxruntime
import sentencepiece

warnings.simplefilter("ignore")
name, step, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
place = str(folder / name)
model = Path(__file__).parents[2] / "build/deps/embedding"


def unpack(rows):
    return rows[:, 4:] * rows[:, :4].copy().view(np.float32)


def read_passages():
    rows = sqlite3.connect(next((folder / "data").glob("*.db"))).execute("SELECT text, vector FROM passages").fetchall()
    vectors = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(len(rows), -1)
    return [row[0] for row in rows], unpack(vectors)


def open_exact():
    texts, vectors = read_passages()
    return lambda query: [texts[i] for i in np.argpartition(-(vectors @ query), 5)[:5]]


def open_lancedb():
    import lancedb

    database = lancedb.connect(place)
    if step == "fill":
        rows = [{"text": text, "vector": vector} for text, vector in zip(*read_passages())]
        database.create_table("passages", rows).create_index(metric="cosine", index_type="IVF_HNSW_SQ")
    table = database.open_table("passages")
    return lambda query: [row["text"] for row in table.search(query).select(["text", "_distance"]).limit(5).to_list()]


def open_chroma():
    import chromadb

    client = chromadb.PersistentClient(place)
    collection = client.get_or_create_collection("passages", embedding_function=None, metadata={"hnsw:space": "cosine"})
    texts, vectors = read_passages() if step == "fill" else ([], [])
    for start in range(0, len(texts), 5000):
        ids = [str(i) for i in range(start, min(start + 5000, len(texts)))]
        collection.add(ids, vectors[start : start + 5000], documents=texts[start : start + 5000])
    return lambda query: collection.query([query], n_results=5, include=["documents"])["documents"][0]


def open_qdrant():
    from qdrant_client import QdrantClient, models

    client = QdrantClient(":memory:")
    client.create_collection("passages", models.VectorParams(size=384, distance=models.Distance.COSINE))
    texts, vectors = read_passages() if step == "search" else ([], [])
    client.upload_collection("passages", vectors, [{"text": text} for text in texts], range(len(texts)))
    return lambda query: [point.payload["text"] for point in client.query_points("passages", query, limit=5).points]


find = globals()[f"open_{name.lower()}"]()
if step == "search":
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    encoder = onnxruntime.InferenceSession(str(model / "encoder.onnx"), options)
    tokenizer = sentencepiece.SentencePieceProcessor(str(model / "pieces.model"))
    words = np.memmap(model / "words.bin", np.int8, "r").reshape(-1, 388)

    def search(text):
        tokens = [0, *(piece + 1 if piece else 3 for piece in tokenizer.encode(text)), 2]
        vector = encoder.run(None, {"tokens": unpack(np.array(words[tokens]))[None]})[0][0]
        return find(vector / np.linalg.norm(vector))

    queries = json.loads((folder / "queries.json").read_text())
    count = 30 if name == "Qdrant" else None  # it takes a hundred times as long
    found = [search(text) for text in queries["checked"][:count]]
    started = time.process_time()
    timed = [search(text) for text in queries["timed"][:count]]
    cpu_ms = (time.process_time() - started) * 1000 / len(timed)
    memory_mib = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    print(json.dumps({"cpu_ms": cpu_ms, "memory_mib": memory_mib, "found": found}))
