"""From a folder to a cited answer, with LlamaIndex. The store is kept in ./llama-index-store.

It needs the files, llama-index and torch extras, llama-index-embeddings-huggingface and
llama-index-vector-stores-chroma.
"""

from pathlib import Path

import chromadb
from llama_index.core import VectorStoreIndex
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.chroma import ChromaVectorStore

import llama_index_bertchunker as bert

model = HuggingFaceEmbedding("sentence-transformers/all-MiniLM-L6-v2")
client = chromadb.PersistentClient(Path("llama-index-store").absolute())
store = ChromaVectorStore(client.get_or_create_collection("island"))
index = VectorStoreIndex.from_vector_store(store, model)
steps = [bert.BertNodeParser.for_embedder(model, chunk_size=80), bert.BlendedEmbedder(model)]

reader = bert.BertReader(Path(__file__).with_name("documents"))
print(bert.BertPipeline(index, transformations=steps).sync(reader))

hits = index.as_retriever(similarity_top_k=20).retrieve("When do the seabirds arrive?")
for passage in bert.PassageJoiner(budget=400, index=index).postprocess_nodes(hits):
    where = passage.metadata
    print(f"[{where['source']}, page {where.get('page')}, {where['headings']}]")
    print(passage.text, end="\n\n")
