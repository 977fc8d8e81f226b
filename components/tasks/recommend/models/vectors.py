"""Cosines between rows, dense or sparse."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from bakeoff.components.tasks.recommend.histories import Floats, Ints


def unit_rows(matrix: Any) -> Any:
    """A row of zeros stays one."""
    lengths = np.sqrt((matrix * matrix).sum(axis=1)).clip(min=1e-12)
    scaled = (matrix * (1 / lengths[:, None])).astype(np.float32)
    return csr_array(scaled) if issparse(scaled) else scaled


def cosines(vectors: Any, rows: Ints) -> Floats:
    """[len(rows), all the rows]"""
    units = unit_rows(vectors)
    products = units[rows] @ units.T
    return np.asarray(products.toarray() if issparse(products) else products)
