"""Index a document with LangChain and query it. Needs the langchain and torch extras."""

from pathlib import Path

from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from sentence_transformers import SentenceTransformer

from langchain_bertchunker import BertTextSplitter

MODEL = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")


class MiniLM(Embeddings):
    def embed_documents(self, texts):
        return MODEL.encode(texts).tolist()

    def embed_query(self, text):
        return MODEL.encode(text).tolist()


text = Path(__file__).with_name("lighthouse.md").read_text(encoding="utf-8")
splitter = BertTextSplitter(chunk_size=128, metadata_fields=["headings"])
store = InMemoryVectorStore.from_documents(splitter.create_documents([text]), MiniLM())
[found] = store.similarity_search("When do the seabirds arrive?", k=1)
print(found.metadata["headings"], found.page_content, sep="\n\n")
