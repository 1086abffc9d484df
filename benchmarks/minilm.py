"""An embedder with its vectors kept on disk: embedding takes most of a run."""

import sqlite3
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from bertchunker.networks.sentence_encoder import MINILM
from timing import CACHE

E5 = "intfloat/e5-small-v2"
TOKENS_PER_BATCH = 1024


class MiniLM:
    """all-MiniLM-L6-v2, or another model that ignores the kind of white space."""

    def __init__(self, name=MINILM):
        # Half again as fast, and the vectors keep a cosine of 0.9999 with those of fp32.
        dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
        self.model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": dtype})
        self.prompts = ("query: ", "passage: ") if name == E5 else ("", "")
        CACHE.mkdir(exist_ok=True)
        file = CACHE / f"{Path(name).name}.sqlite"
        self.cache = sqlite3.connect(file, timeout=60, isolation_level=None)
        self.cache.execute("PRAGMA journal_mode=WAL")
        self.cache.execute("PRAGMA synchronous=OFF")
        self.cache.execute("CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector)")

    def encode_query(self, texts):
        return self.encode(texts, self.prompts[0])

    def encode_document(self, texts):
        return self.encode(texts, self.prompts[1])

    def encode(self, texts, prompt):
        keys = [prompt + " ".join(text.split()) for text in texts]
        new = [key for key in dict.fromkeys(keys) if not self.find(key)]
        sizes = {key: len(self.model.tokenizer.tokenize(key, verbose=False)) + 2 for key in new}
        new.sort(key=sizes.get)
        while new:
            count = max(1, TOKENS_PER_BATCH // sizes[new[-1]])
            new, batch = new[:-count], new[-count:]
            vectors = self.model.encode(batch, batch_size=count).astype(np.float32)
            rows = zip(batch, map(bytes, vectors), strict=True)
            self.cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return np.array([np.frombuffer(self.find(key)[0], np.float32) for key in keys])

    def find(self, key):
        return self.cache.execute("SELECT vector FROM vectors WHERE text = ?", [key]).fetchone()
