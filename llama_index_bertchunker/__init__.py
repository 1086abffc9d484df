"""bertchunker for LlamaIndex."""

from bertchunker.integration.internals import require

require("llama-index", "llama_index.core")

from llama_index_bertchunker.embedding_step import BlendedEmbedder  # noqa: E402
from llama_index_bertchunker.extractor import BertKeywordExtractor  # noqa: E402
from llama_index_bertchunker.parser import BertNodeParser  # noqa: E402
from llama_index_bertchunker.postprocessor import PassageJoiner  # noqa: E402

__all__ = ["BertKeywordExtractor", "BertNodeParser", "BlendedEmbedder", "PassageJoiner"]
