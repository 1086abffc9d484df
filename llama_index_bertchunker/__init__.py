"""bertchunker for LlamaIndex."""

from bertchunker.support.extras import require

require("llama-index", "llama_index.core")

from llama_index_bertchunker.extractor import BertKeywordExtractor  # noqa: E402
from llama_index_bertchunker.parser import BertNodeParser  # noqa: E402

__all__ = ["BertKeywordExtractor", "BertNodeParser"]
