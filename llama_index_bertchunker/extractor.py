"""A LlamaIndex metadata extractor that adds tags."""

import asyncio
import copy
from collections.abc import Sequence
from typing import Any

from llama_index.core.extractors import BaseExtractor
from llama_index.core.schema import BaseNode, MetadataMode
from pydantic import field_serializer

from bertchunker.integration import saved
from bertchunker.integration.batches import choose_tagger, tag_batch
from bertchunker.integration.metadata import input_names, make_room, tag_metadata
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import CONTEXT_KEY, as_piece, is_ours, merged

_KEYS = "excerpt_keywords", "excerpt_context"


class BertKeywordExtractor(Component, BaseExtractor):
    """Adds `excerpt_keywords` and `excerpt_context` to any parser's nodes, without an LLM.

    A node takes words only from those of the same source document. Its own values under these
    keys move to `input_excerpt_keywords` and `input_excerpt_context`.

    Args:
        keywords: How many the default tagger finds; 5 if not given.
        tagger: Anything with a `tag` method, in place of the default.
        as_list: Store lists, in place of strings joined with commas.
        excluded_embed_metadata_keys: By default both keys, so that nodes still fit the embedder.
        excluded_llm_metadata_keys: By default none. The LLM is not shown the context twice, if the
            parser gave one.

    Raises:
        TypeError: `tagger` has no `tag` method.
        ValueError: Both `tagger` and `keywords` are given, or a setting is unknown.
    """

    keywords: int | None = None
    tagger: Any = None
    as_list: bool = False
    excluded_embed_metadata_keys: tuple[str, ...] = _KEYS
    excluded_llm_metadata_keys: tuple[str, ...] = ()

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
        """Return the new metadata of each node, in order, and leave the nodes as they are."""
        return self._tags(nodes, self.excluded_embed_metadata_keys, self.excluded_llm_metadata_keys)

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
        """Tag nodes. Unlike the base class, this needs no event loop, and can be repeated.

        Args:
            nodes: The nodes or documents, in any order.
            excluded_embed_metadata_keys: More keys to hide from the embedder.
            excluded_llm_metadata_keys: More keys to hide from the LLM.
            **kwargs: Ignored.

        Returns:
            The nodes with their tags, or copies of them if `in_place` is off.
        """
        nodes = list(nodes) if self.in_place else copy.deepcopy(list(nodes))
        from_embedder = [*self.excluded_embed_metadata_keys, *(excluded_embed_metadata_keys or ())]
        from_llm = [*self.excluded_llm_metadata_keys, *(excluded_llm_metadata_keys or ())]
        for node, tags in zip(nodes, self._tags(nodes, from_embedder, from_llm), strict=True):
            _write_tags(node, tags, from_embedder, from_llm)
            if not self.disable_template_rewrite and hasattr(node, "text_template"):
                node.text_template = self.node_text_template
        return nodes

    async def aprocess_nodes(self, *arguments: Any, **settings: Any) -> list[BaseNode]:
        """Do as `process_nodes` does, off the event loop."""
        return await asyncio.to_thread(self.process_nodes, *arguments, **settings)

    def _tags(
        self, nodes: Sequence[BaseNode], from_embedder: Sequence[str], from_llm: Sequence[str]
    ) -> list[dict[str, Any]]:
        """Tag without the metadata that is hidden from whoever will read the context."""
        pieces = []
        for node in nodes:
            embed, llm = node.excluded_embed_metadata_keys, node.excluded_llm_metadata_keys
            hidden = [] if _KEYS[1] in from_embedder else [*embed, *from_embedder]
            hidden += [] if _KEYS[1] in from_llm else [*llm, *from_llm]
            pieces.append(as_piece(node, self.metadata_mode, hidden))
        found = tag_batch(choose_tagger(self.tagger, self.keywords), pieces)
        return [tag_metadata(tags, _KEYS, self.as_list) for tags in found]

    def _fingerprint(self) -> str:
        return saved.tagging_fingerprint(self.tagger)

    @field_serializer("tagger")
    def _save_tagger(self, tagger: Any) -> Any:
        return saved.save_tagger(tagger)


def _write_tags(
    node: BaseNode, tags: dict[str, Any], from_embedder: list[str], from_llm: list[str]
) -> None:
    embed, llm = node.excluded_embed_metadata_keys, node.excluded_llm_metadata_keys
    # Only this class knows the key of the context, so a node that hides it has our tags.
    was_tagged = _KEYS[1] in (*embed, *llm)
    ours = [key for key in _KEYS if was_tagged or node.metadata.get(key) == tags.get(key)]
    moved = input_names(node.metadata.keys() - ours, _KEYS)
    twice = _KEYS[1:] if is_ours(node, CONTEXT_KEY) else ()
    node.metadata = make_room(node.metadata, _KEYS, ours) | tags
    # A longer key could take the embedded text past its limit.
    node.excluded_embed_metadata_keys = merged(embed, from_embedder, moved.values())
    node.excluded_llm_metadata_keys = merged(
        llm, from_llm, twice, (moved[key] for key in moved if key in llm)
    )
