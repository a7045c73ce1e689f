"""A rule of networks that a graph breaks."""

from dataclasses import dataclass

from netdsl.errors import ModelError, Place


@dataclass(frozen=True)
class Fault:
    """It names the neuron, attribute or links at fault, so that a file's reader can find their place."""

    message: str
    fix: str
    neuron: str | None = None
    attribute: str | None = None
    links: tuple[tuple[str, str], ...] = ()

    def error(self, place: Place | None = None) -> ModelError:
        return ModelError(self.message, place, self.fix)
