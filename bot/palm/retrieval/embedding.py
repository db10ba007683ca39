"""Turn text into vectors with FastEmbed."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

Embed = Callable[[Sequence[str]], list[list[float]]]


def load_model(name: str, downloads: Path, threads: int) -> Embed:
    """Under a name of palm's own, so that FastEmbed asks the named repository and no mirror of its choice."""
    alias, is_local = f"palm/{name}", Path(name).is_dir()
    if all(model["model"] != alias for model in TextEmbedding.list_supported_models()):
        # FastEmbed only records the size of the vectors.
        TextEmbedding.add_custom_model(alias, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=name), dim=0)
    model = TextEmbedding(alias, str(downloads), threads, specific_model_path=name if is_local else None)
    # A batch is padded to its longest text, which costs more on a CPU than batching saves.
    return lambda texts: [vector.tolist() for vector in model.embed(texts, batch_size=1)]
