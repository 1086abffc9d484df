"""Index a document in Chroma as small blended chunks, and retrieve passages, with LangChain.

It needs the langchain and torch extras, langchain-chroma and langchain-huggingface.
"""

from pathlib import Path

from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_huggingface import HuggingFaceEmbeddings

from langchain_bertchunker import BertTextSplitter, BlendedEmbeddings, BlendedRetriever

embeddings = HuggingFaceEmbeddings(model_name="sentence-transformers/all-MiniLM-L6-v2")
retriever = BlendedRetriever(
    vectorstore=Chroma("langchain-example", BlendedEmbeddings(embeddings)),
    splitter=BertTextSplitter.for_embedder(embeddings, chunk_size=80),
    document_key="source",
    budget=200,
)

path = Path(__file__).with_name("lighthouse.md")
document = Document(path.read_text(encoding="utf-8"), metadata={"source": path.name})
retriever.add_documents([document])  # Adding it again would replace its chunks.

for passage in retriever.invoke("When do the seabirds arrive?"):
    print(f"[{passage.metadata['headings']}]\n{passage.page_content}\n")

retriever.delete([path.name])
