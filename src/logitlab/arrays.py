"""Dense and sparse matrices."""

from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array, hstack

type Array = np.ndarray
type Matrix = Any  # a two-dimensional array or a SciPy CSR matrix


def dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def side_by_side(parts: list[Matrix]) -> Matrix:
    """Sparse if any of them is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return parts[0] if len(parts) == 1 else np.hstack(parts)
    return hstack(list(map(csr_array, parts)), "csr")
