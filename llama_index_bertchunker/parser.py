"""A LlamaIndex node parser over the core."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, Literal, Self

from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload
from llama_index.core.node_parser.interface import MetadataAwareTextSplitter
from llama_index.core.schema import BaseNode, Document, MetadataMode
from llama_index.core.utils import get_tqdm_iterable
from pydantic import PrivateAttr, field_serializer, field_validator

from bertchunker import Chunker
from bertchunker.contextual import ContextChunk, split_with_context
from bertchunker.integration.batches import title_of
from bertchunker.integration.metadata import check_fields
from llama_index_bertchunker import saved
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import build_nodes, embedded_frame, link_neighbours

_CHUNKER_FIELDS = [field.name for field in fields(Chunker)]


class BertNodeParser(Component, MetadataAwareTextSplitter):
    """Splits where the topic changes. Sizes are tokens, and include the embedded metadata.

    `context` gives each node terms from around it, as metadata that only the embedder reads.
    `metadata_fields` adds any of `end`, `size`, `score` and `headings` to each node's metadata,
    hidden from the embedder and the LLM. The other settings are those of `bertchunker.Chunker`
    and of every `NodeParser`.
    """

    chunk_size: int | None = 256
    chunk_overlap: int = 0
    sections: bool = True
    min_size: int | None = None
    tokenizer: Any = None
    model: Any = None
    threshold: float | None = None
    selection: Literal["optimal", "greedy"] = "optimal"
    device: str | None = None
    threads: int | None = None
    context: bool = False
    metadata_fields: tuple[str, ...] = ()

    _chunker: Chunker | None = PrivateAttr(None)

    def __init__(
        self, chunk_size: int | None = 256, chunk_overlap: int = 0, **settings: Any
    ) -> None:
        settings |= {"chunk_size": chunk_size, "chunk_overlap": chunk_overlap}
        super().__init__(**settings)
        self._chunker = Chunker(**self._chunker_settings())

    @classmethod
    def from_defaults(cls, *arguments: Any, **settings: Any) -> Self:
        """Do as the constructor does; the stock parsers have this too."""
        return cls(*arguments, **settings)

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the settings are saved."""
        return "BertNodeParser"

    @property
    def chunker(self) -> Chunker:
        """The core, with the settings as they are now."""
        # `model_copy(update=...)` changes fields behind `__setattr__`.
        settings = self._chunker_settings()
        if self._chunker is None or any(
            getattr(self._chunker, name) is not value for name, value in settings.items()
        ):
            self._chunker = Chunker(**settings)
        return self._chunker

    def split_text(self, text: str) -> list[str]:
        """Return the texts of the chunks."""
        return self.split_texts([text])

    def split_texts(self, texts: list[str]) -> list[str]:
        """Return the texts of all the texts' chunks."""
        return [chunk.text for chunks in self.chunker.split_many(texts) for chunk in chunks]

    def split_text_metadata_aware(self, text: str, metadata_str: str) -> list[str]:
        """Return the texts of chunks that leave room for `metadata_str`."""
        [reserve] = self.chunker.room_for([metadata_str and f"{metadata_str}\n\n"])
        return [chunk.text for chunk in self.chunker.split(text, reserve)]

    def _split(self, nodes: Sequence[BaseNode]) -> Iterator[list[ContextChunk]]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        reserves = self._reserves(nodes)
        if self.context:
            titles = [title_of(node.metadata) for node in nodes]
            results = split_with_context(self.chunker, texts, titles, reserves)
        else:
            plain = self.chunker.split_many(
                texts, reserves, headings="headings" in self.metadata_fields
            )
            results = ([ContextChunk(chunk, "") for chunk in chunks] for chunks in plain)
        if not self.callback_manager.handlers:
            yield from results
            return
        for text in texts:
            payload: dict[str, Any] = {EventPayload.CHUNKS: [text]}
            with self.callback_manager.event(CBEventType.CHUNKING, payload) as event:
                chunks = next(results)
                event.on_end({EventPayload.CHUNKS: [each.chunk.text for each in chunks]})
            yield chunks

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        parents = get_tqdm_iterable(nodes, show_progress, "Parsing nodes")
        settings = self.id_func, self.include_metadata, self.metadata_fields
        families = [
            (parent, build_nodes(parent, chunks, *settings))
            for parent, chunks in zip(parents, self._split(nodes), strict=True)
        ]
        if self.include_prev_next_rel:
            link_neighbours(families)
        return [node for _, children in families for node in children]

    async def _aparse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        return await asyncio.to_thread(self._parse_nodes, nodes, show_progress, **kwargs)

    def _postprocess_parsed_nodes(
        self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]
    ) -> list[BaseNode]:
        # The nodes are complete. The base class would replace their offsets by a text search.
        return nodes

    def _reserves(self, nodes: Sequence[BaseNode]) -> list[int]:
        chunker = self.chunker
        settings = self.include_metadata, self.metadata_fields, self.context
        reserves = chunker.room_for([embedded_frame(node, *settings) for node in nodes])
        [specials] = chunker.count([""])
        for node, reserve in zip(nodes, reserves, strict=True):
            if reserve and self.chunk_size is not None and reserve + specials >= self.chunk_size:
                keys = [
                    key for key in node.metadata if key not in node.excluded_embed_metadata_keys
                ]
                raise ValueError(
                    f"the embedded metadata of {node.node_id} takes {reserve} of chunk_size "
                    f"({self.chunk_size}); add some of {keys} to excluded_embed_metadata_keys"
                )
        return reserves

    def _fingerprint(self) -> str:
        return self.chunker.fingerprint()

    def _chunker_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _CHUNKER_FIELDS}

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _CHUNKER_FIELDS:  # A bad value is refused before it is stored.
            self._chunker = Chunker(**self._chunker_settings() | {name: value})
        super().__setattr__(name, value)

    @field_validator("callback_manager", mode="before")
    @classmethod
    def _default_callback_manager(cls, manager: Any) -> Any:
        return CallbackManager([]) if manager is None else manager

    @field_validator("metadata_fields", mode="before")
    @classmethod
    def _check_metadata_fields(cls, names: Any) -> Any:
        return check_fields(names)

    @field_serializer("tokenizer")
    def _save_tokenizer(self, tokenizer: Any) -> Any:
        return saved.save_tokenizer(tokenizer)

    @field_serializer("model")
    def _save_model(self, model: Any) -> Any:
        return saved.save_model(model)

    @field_serializer("id_func")
    def _save_id_func(self, id_func: Any) -> Any:
        return saved.save_id_func(id_func)
