"""Index a document with LlamaIndex and query it. Needs the llama-index and torch extras."""

from pathlib import Path

from llama_index.core import Document, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from sentence_transformers import SentenceTransformer

from llama_index_bertchunker import BertNodeParser

MODEL = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")


class MiniLM(BaseEmbedding):
    def _get_text_embedding(self, text):
        return MODEL.encode(text).tolist()

    def _get_query_embedding(self, query):
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query):
        return self._get_text_embedding(query)


text = Path(__file__).with_name("lighthouse.md").read_text(encoding="utf-8")
parser = BertNodeParser(chunk_size=128, metadata_fields=["headings"])
index = VectorStoreIndex.from_documents(
    [Document(text=text)], transformations=[parser], embed_model=MiniLM()
)
[found] = index.as_retriever(similarity_top_k=1).retrieve("When do the seabirds arrive?")
print(found.metadata["headings"], found.text, sep="\n\n")
