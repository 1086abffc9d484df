"""From a folder to a cited answer, with LangChain. The store is kept in ./langchain-store.

It needs the files, langchain and torch extras, langchain-chroma and langchain-huggingface.
"""

from pathlib import Path

from langchain_chroma import Chroma
from langchain_huggingface import HuggingFaceEmbeddings

from langchain_bertchunker import BertLoader, BertTextSplitter, BlendedEmbeddings, BlendedRetriever

embeddings = HuggingFaceEmbeddings(model_name="sentence-transformers/all-MiniLM-L6-v2")
store = Chroma("island", BlendedEmbeddings(embeddings), str(Path("langchain-store").absolute()))
splitter = BertTextSplitter.for_embedder(embeddings, chunk_size=80)
retriever = BlendedRetriever(vectorstore=store, splitter=splitter, budget=200)

print(retriever.sync(BertLoader(Path(__file__).with_name("documents"))))

for passage in retriever.invoke("When do the seabirds arrive?"):
    where = passage.metadata
    print(f"[{where['source']}, page {where.get('page')}, {where['headings']}]")
    print(passage.page_content, end="\n\n")
