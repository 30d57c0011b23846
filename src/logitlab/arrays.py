"""Names for array types."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray
Matrix: TypeAlias = Any  # a two-dimensional array or a SciPy CSR matrix
