"""A LlamaIndex ingestion step that gives nodes blended vectors."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent
from pydantic import field_serializer

from bertchunker.chunking.chunker import ALGORITHM_VERSION
from bertchunker.integration import saved
from bertchunker.integration.framework_embedders import embed_batch
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import as_piece


class BlendedEmbedder(Component, TransformComponent):
    """Sets each node's `embedding`, blended with its neighbours' and its heading path's.

    It takes the embedding model's place among the transformations, after any parser. A node takes
    nothing from another document, and one without a source document is embedded alone.

    Args:
        embed_model: Any LlamaIndex embedding model. Give the index the same one, for queries.
    """

    embed_model: BaseEmbedding

    def __init__(self, embed_model: BaseEmbedding, **settings: Any) -> None:
        super().__init__(**settings | {"embed_model": embed_model})

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the settings are saved."""
        return "BlendedEmbedder"

    def __call__(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        """Embed nodes.

        Args:
            nodes: All the nodes of any number of documents, in any order.
            show_progress: Whether the model shows its progress bars.
            **kwargs: Ignored.

        Returns:
            Copies of the nodes with their unit vectors, in the same order.

        Raises:
            ValueError: A Hugging Face or OpenAI model would truncate a node.
        """
        nodes = list(nodes)
        embed = partial(self.embed_model.get_text_embedding_batch, show_progress=show_progress)
        pieces = [as_piece(n, MetadataMode.NONE, n.excluded_embed_metadata_keys) for n in nodes]
        texts = [node.get_content(MetadataMode.EMBED) for node in nodes]
        vectors = embed_batch(pieces, texts, self.embed_model, embed)
        return [
            node.model_copy(update={"embedding": vector.tolist()})
            for node, vector in zip(nodes, vectors, strict=True)
        ]

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        """Do as calling it does, off the event loop."""
        return await asyncio.to_thread(self, nodes, **kwargs)

    def _fingerprint(self) -> str:
        return str(ALGORITHM_VERSION)

    @field_serializer("embed_model")
    def _save_embed_model(self, model: BaseEmbedding) -> dict[str, str]:
        # Its name and settings are its own fingerprint. They are hashed, as they may hold a key.
        is_named = model.model_name != "unknown"
        return saved.save_object((type(model), model.to_dict()) if is_named else model)
