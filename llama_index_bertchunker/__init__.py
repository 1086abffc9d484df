"""bertchunker for LlamaIndex."""

from bertchunker.support.checks import require

require("llama-index", "llama_index.core")

from llama_index_bertchunker.embedding_step import BlendedEmbedder  # noqa: E402
from llama_index_bertchunker.extractor import BertKeywordExtractor  # noqa: E402
from llama_index_bertchunker.parser import BertNodeParser  # noqa: E402
from llama_index_bertchunker.pipeline import BertPipeline  # noqa: E402
from llama_index_bertchunker.postprocessor import PassageJoiner  # noqa: E402
from llama_index_bertchunker.reader import BertReader  # noqa: E402

__all__ = [
    "BertKeywordExtractor",
    "BertNodeParser",
    "BertPipeline",
    "BertReader",
    "BlendedEmbedder",
    "PassageJoiner",
]
