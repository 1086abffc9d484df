"""Index a document in Chroma as small blended nodes, and retrieve passages, with LlamaIndex.

It needs the llama-index and torch extras, llama-index-embeddings-huggingface and
llama-index-vector-stores-chroma.
"""

from pathlib import Path

import chromadb
from llama_index.core import Document, VectorStoreIndex
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.chroma import ChromaVectorStore

from llama_index_bertchunker import BertNodeParser, BlendedEmbedder, PassageJoiner

embed_model = HuggingFaceEmbedding("sentence-transformers/all-MiniLM-L6-v2")
store = ChromaVectorStore(chromadb.EphemeralClient().get_or_create_collection("llama-example"))
parser = BertNodeParser.for_embedder(
    embed_model, chunk_size=80, metadata_fields=["headings", "space_before"]
)
pipeline = IngestionPipeline(
    transformations=[parser, BlendedEmbedder(embed_model)],
    vector_store=store,
    docstore=SimpleDocumentStore(),  # With it, a changed document replaces its nodes.
)

path = Path(__file__).with_name("lighthouse.md")
pipeline.run(documents=[Document(text=path.read_text(encoding="utf-8"), id_=path.name)])

index = VectorStoreIndex.from_vector_store(store, embed_model)
hits = index.as_retriever(similarity_top_k=20).retrieve("When do the seabirds arrive?")
for passage in PassageJoiner(budget=200).postprocess_nodes(hits):
    print(f"[{passage.metadata['headings']}]\n{passage.text}\n")

index.delete_ref_doc(path.name)
