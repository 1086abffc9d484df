"""all-MiniLM-L6-v2 in fp32 ONNX, with its vectors kept on disk: embedding takes most of a run."""

import sqlite3
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from bertchunker.scoring.runtime import open_session
from bertchunker.wordpiece import BUILT_IN_FOLDER
from bertchunker.workers import stream

CACHE = Path(__file__).parent.parent / ".cache" / "minilm.sqlite"


class MiniLM:
    def __init__(self, threads):
        self.threads = threads
        self.session = open_session(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
        self.tokenizer = Tokenizer.from_file(str(BUILT_IN_FOLDER / "tokenizer.json"))
        self.tokenizer.enable_truncation(256)  # as sentence-transformers does
        CACHE.parent.mkdir(exist_ok=True)
        self.cache = sqlite3.connect(CACHE, timeout=60, isolation_level=None)
        self.cache.execute("PRAGMA journal_mode=WAL")
        self.cache.execute("PRAGMA synchronous=OFF")
        self.cache.execute("CREATE TABLE IF NOT EXISTS vectors (ids PRIMARY KEY, vector)")

    def encode_document(self, texts):
        keys = [np.array(self.tokenizer.encode(text).ids, np.uint16).tobytes() for text in texts]
        new = [key for key in dict.fromkeys(keys) if not self.find(key)]
        for row in zip(new, stream(self.embed, new, self.threads), strict=True):
            self.cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", row)
        return np.array([np.frombuffer(self.find(key)[0], np.float32) for key in keys])

    encode_query = encode_document

    def find(self, key):
        return self.cache.execute("SELECT vector FROM vectors WHERE ids = ?", [key]).fetchone()

    def embed(self, key):
        ids = np.frombuffer(key, np.uint16).astype(np.int64)[None]
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return self.session.run(None, inputs)[0][0].mean(axis=0).tobytes()
