"""bertchunker for LangChain."""

from bertchunker.support.extras import require

require("langchain", "langchain_text_splitters")

from langchain_bertchunker.splitter import BertTextSplitter  # noqa: E402
from langchain_bertchunker.transformer import BertKeywordTransformer  # noqa: E402

__all__ = ["BertKeywordTransformer", "BertTextSplitter"]
