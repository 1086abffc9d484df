"""A LlamaIndex node parser over the core."""

import asyncio
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, Literal, Self

from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload
from llama_index.core.node_parser.interface import MetadataAwareTextSplitter
from llama_index.core.schema import BaseNode, Document, MetadataMode
from llama_index.core.utils import get_tqdm_iterable
from pydantic import ConfigDict, PrivateAttr, field_serializer, field_validator, model_serializer

from bertchunker import Chunk, Chunker
from bertchunker.metadata import check_fields
from llama_index_bertchunker import saved
from llama_index_bertchunker.nodes import build_nodes, embedded_frame, link_neighbours

_CHUNKER_FIELDS = [field.name for field in fields(Chunker)]


class BertNodeParser(MetadataAwareTextSplitter):
    """Splits where the topic changes. Sizes are tokens, and include the embedded metadata.

    `metadata_fields` adds any of `end`, `size`, `score` and `headings` to each node's metadata,
    hidden from the embedder and the LLM. The other settings are those of `bertchunker.Chunker`
    and of every `NodeParser`.
    """

    model_config = ConfigDict(extra="forbid", validate_assignment=True)

    chunk_size: int | None = 256
    chunk_overlap: int = 0
    min_size: int | None = None
    tokenizer: Any = None
    model: Any = None
    threshold: float | None = None
    selection: Literal["optimal", "greedy"] = "optimal"
    device: str | None = None
    threads: int | None = None
    metadata_fields: tuple[str, ...] = ()

    _chunker: Chunker = PrivateAttr()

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

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> Self:
        """Rebuild a parser. Callables and custom scorers must be passed again as keywords."""
        return cls(**saved.load_settings(data, kwargs))

    @property
    def chunker(self) -> Chunker:
        """The core, with the settings as they are now."""
        # `model_copy(update=...)` changes fields behind `__setattr__`.
        settings = self._chunker_settings()
        if any(getattr(self._chunker, name) is not value for name, value in settings.items()):
            self._chunker = Chunker(**settings)
        return self._chunker

    def split_text(self, text: str) -> list[str]:
        """Return the texts of the chunks."""
        return self.split_texts([text])

    def split_texts(self, texts: list[str]) -> list[str]:
        """Return the texts of all the texts' chunks."""
        return [chunk.text for chunks in self._split(texts, [0] * len(texts)) for chunk in chunks]

    def split_text_metadata_aware(self, text: str, metadata_str: str) -> list[str]:
        """Return the texts of chunks that leave room for `metadata_str`."""
        reserves = self.chunker.room_for([metadata_str and f"{metadata_str}\n\n"])
        [chunks] = self._split([text], reserves)
        return [chunk.text for chunk in chunks]

    def _split(self, texts: list[str], reserves: list[int]) -> Iterator[list[Chunk]]:
        results = self.chunker.split_many(texts, reserves)
        if not self.callback_manager.handlers:
            yield from results
            return
        for text in texts:
            payload: dict[str, Any] = {EventPayload.CHUNKS: [text]}
            with self.callback_manager.event(CBEventType.CHUNKING, payload) as event:
                chunks = next(results)
                event.on_end({EventPayload.CHUNKS: [chunk.text for chunk in chunks]})
            yield chunks

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        results = self._split(texts, self._reserves(nodes))
        parents = get_tqdm_iterable(nodes, show_progress, "Parsing nodes")
        settings = self.id_func, self.include_metadata, self.metadata_fields
        families = [
            (parent, build_nodes(parent, chunks, *settings))
            for parent, chunks in zip(parents, results, strict=True)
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
        if not self.include_metadata:
            return [0] * len(nodes)
        chunker = self.chunker
        reserves = chunker.room_for([embedded_frame(node, self.metadata_fields) for node in nodes])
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

    def _chunker_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _CHUNKER_FIELDS}

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _CHUNKER_FIELDS:  # A bad value is refused before it is stored.
            self._chunker = Chunker(**self._chunker_settings() | {name: value})
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        # The base class would delete what it cannot pickle, from the live object too.
        state = {name: getattr(self, name) for name in type(self).model_fields}
        del state["callback_manager"]  # Handlers belong to their own process.
        for name in "tokenizer", "model", "id_func":
            try:
                pickle.dumps(state[name])
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise pickle.PicklingError(
                    f"{name} cannot be pickled; define it at the top level of a module ({error})"
                ) from error
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        BertNodeParser.__init__(self, **state)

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

    @model_serializer(mode="wrap")
    def custom_model_dump(self, handler: Any, info: Any) -> dict[str, Any]:
        """Add what else decides the nodes, since the pipeline's cache is keyed on this."""
        return dict(handler(self)) | {
            "class_name": self.class_name(),
            "format_version": saved.FORMAT_VERSION,
            "fingerprint": f"{type(self).__qualname__}-{self.chunker.fingerprint()}",
        }
