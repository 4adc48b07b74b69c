"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # float64, which NumPy's own annotations lose in linalg and bincount
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
