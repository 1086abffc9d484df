"""What the components need to survive pickling and the pipeline's cache."""

import pickle
from abc import abstractmethod
from typing import Any, Self

from llama_index.core.schema import BaseComponent
from pydantic import ConfigDict, model_serializer

from bertchunker.integration import saved


class Component(BaseComponent):
    """A component whose fields are its whole state."""

    model_config = ConfigDict(extra="forbid", validate_assignment=True)

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> Self:
        """Rebuild a component, without importing any code.

        Args:
            data: The result of `to_dict`, of this release or an earlier one.
            **kwargs: Settings that replace saved ones. A function, an embedding model or a custom
                scorer or tagger has no name to load it by, and must be passed again.

        Returns:
            The component.

        Raises:
            ValueError: Such a setting is missing, or what a name stands for has changed.
        """
        return cls(**saved.load_settings(data, kwargs))

    @abstractmethod
    def _fingerprint(self) -> str:
        """Describe what else decides the output."""

    @model_serializer(mode="wrap")
    def custom_model_dump(self, handler: Any, info: Any) -> dict[str, Any]:
        """Add the fingerprint, since the pipeline's cache is keyed on this."""
        return dict(handler(self)) | {
            "class_name": self.class_name(),
            "format_version": saved.FORMAT_VERSION,
            "fingerprint": f"{type(self).__qualname__}-{self._fingerprint()}",
        }

    def __getstate__(self) -> dict[str, Any]:
        # The base class would delete what it cannot pickle, from the live object too.
        state = {name: getattr(self, name) for name in type(self).model_fields}
        state.pop("callback_manager", None)  # Handlers belong to their own process.
        for name, value in state.items():
            try:
                pickle.dumps(value)
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise pickle.PicklingError(
                    f"{name} cannot be pickled; define it at the top level of a module ({error})"
                ) from error
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        BaseComponent.__init__(self, **state)
