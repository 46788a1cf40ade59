"""Drawing a planning dataset's rows. Any change to them needs a new `manifest.SAMPLER_VERSION`."""

from maze_explorer.planning.sampling.stream import (
    RowStream,
    iter_examples,
    row_source,
    row_stream,
    split_lines,
)

__all__ = ["RowStream", "iter_examples", "row_source", "row_stream", "split_lines"]
