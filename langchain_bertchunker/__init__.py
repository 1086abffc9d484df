"""bertchunker for LangChain."""

from bertchunker.support.checks import require

require("langchain", "langchain_text_splitters")

from langchain_bertchunker.embeddings import BlendedEmbeddings  # noqa: E402
from langchain_bertchunker.joiner import PassageJoiner  # noqa: E402
from langchain_bertchunker.loader import BertLoader  # noqa: E402
from langchain_bertchunker.retriever import BlendedRetriever  # noqa: E402
from langchain_bertchunker.splitter import BertTextSplitter  # noqa: E402
from langchain_bertchunker.transformer import BertKeywordTransformer  # noqa: E402

__all__ = [
    "BertKeywordTransformer",
    "BertLoader",
    "BertTextSplitter",
    "BlendedEmbeddings",
    "BlendedRetriever",
    "PassageJoiner",
]
