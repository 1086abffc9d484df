"""A LlamaIndex metadata extractor that adds tags."""

import asyncio
import copy
from collections.abc import Sequence
from typing import Any

from llama_index.core.extractors import BaseExtractor
from llama_index.core.schema import BaseNode, MetadataMode
from pydantic import field_serializer

from bertchunker.chunking.chunker import ALGORITHM_VERSION
from bertchunker.integration.batches import Piece, choose_tagger, tag_batch, tag_metadata, title_of
from llama_index_bertchunker import saved
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import hide

_KEYS = "excerpt_keywords", "excerpt_context"


class BertKeywordExtractor(Component, BaseExtractor):
    """Adds `excerpt_keywords` and `excerpt_context` to any parser's nodes, without an LLM.

    Args:
        keywords: How many the default tagger finds; 5 if not given.
        tagger: Anything with a `tag` method, in place of the default.
        as_list: Store lists, in place of strings joined with commas.
        excluded_embed_metadata_keys: By default both keys, so that nodes still fit the embedder.
        excluded_llm_metadata_keys: By default the context.
    """

    keywords: int | None = None
    tagger: Any = None
    as_list: bool = False
    excluded_embed_metadata_keys: tuple[str, ...] = _KEYS
    excluded_llm_metadata_keys: tuple[str, ...] = _KEYS[1:]

    is_text_node_only: bool = False
    show_progress: bool = False
    metadata_mode: MetadataMode = MetadataMode.NONE
    disable_template_rewrite: bool = True

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        choose_tagger(self.tagger, self.keywords)

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the settings are saved."""
        return "BertKeywordExtractor"

    def extract(self, nodes: Sequence[BaseNode]) -> list[dict[str, Any]]:
        """Return the new metadata of each node."""
        pieces = [
            Piece(
                node.get_content(self.metadata_mode),
                node.ref_doc_id or object(),
                getattr(node, "start_char_idx", None),
                title_of(node.metadata),
            )
            for node in nodes
        ]
        found = tag_batch(choose_tagger(self.tagger, self.keywords), pieces)
        return [tag_metadata(tags, _KEYS, self.as_list) for tags in found]

    async def aextract(self, nodes: Sequence[BaseNode]) -> list[dict[str, Any]]:
        """Do as `extract` does, off the event loop."""
        return await asyncio.to_thread(self.extract, nodes)

    def process_nodes(
        self,
        nodes: Sequence[BaseNode],
        excluded_embed_metadata_keys: list[str] | None = None,
        excluded_llm_metadata_keys: list[str] | None = None,
        **kwargs: Any,
    ) -> list[BaseNode]:
        """Tag the nodes. Unlike the base class, this needs no event loop, and can be repeated."""
        nodes = list(nodes) if self.in_place else copy.deepcopy(list(nodes))
        for node, metadata in zip(nodes, self.extract(nodes), strict=True):
            node.metadata = {k: v for k, v in node.metadata.items() if k not in _KEYS} | metadata
            hide(
                node,
                [*self.excluded_embed_metadata_keys, *(excluded_embed_metadata_keys or ())],
                [*self.excluded_llm_metadata_keys, *(excluded_llm_metadata_keys or ())],
            )
            if not self.disable_template_rewrite and hasattr(node, "text_template"):
                node.text_template = self.node_text_template
        return nodes

    async def aprocess_nodes(self, *arguments: Any, **settings: Any) -> list[BaseNode]:
        """Do as `process_nodes` does, off the event loop."""
        return await asyncio.to_thread(self.process_nodes, *arguments, **settings)

    def _fingerprint(self) -> str:
        return str(ALGORITHM_VERSION)

    @field_serializer("tagger")
    def _save_tagger(self, tagger: Any) -> Any:
        return saved.save_tagger(tagger)
