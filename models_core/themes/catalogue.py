"""The theme models by name. Importing this module loads none of them."""

from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from models_core.themes.model import ThemeModel

NEURAL_INSTALL_COMMAND = 'pip install ".[neural]"'


class Method(NamedTuple):
    title: str
    location: str  # "module:Class", under this package
    neural: bool = False
    reads_vectors: bool = False


METHODS = {
    "auto": Method("Automatic", "auto.model:AutoThemes", reads_vectors=True),
    "lda": Method("LDA", "lda:LDA"),
    "btm": Method("BTM", "btm:BTM"),
    "feature-btm": Method("Feature BTM", "btm:FeatureBTM"),
    "cover": Method("Semantic cover", "cover:SemanticCover"),
    "etm": Method("ETM", "neural:ETM", neural=True),
    "kd": Method("Distilled", "neural:Distilled", neural=True, reads_vectors=True),
}


def is_installed(name: str) -> bool:
    return not METHODS[name].neural or find_spec("torch") is not None


def check_available(name: str) -> None:
    if name not in METHODS:
        raise ValueError(f"There is no theme model {name!r}; choose from {', '.join(METHODS)}.")
    if not is_installed(name):
        raise ValueError(
            f"The {name} model needs PyTorch: in the Topicsite folder, run {NEURAL_INSTALL_COMMAND}"
        )


def model_class(name: str) -> type[ThemeModel]:
    check_available(name)
    module, _, class_name = METHODS[name].location.partition(":")
    return getattr(import_module(f"{__package__}.{module}"), class_name)
