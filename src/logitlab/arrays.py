"""Dense and sparse matrices."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray
Matrix: TypeAlias = Any  # a two-dimensional array or a SciPy CSR matrix


def dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
