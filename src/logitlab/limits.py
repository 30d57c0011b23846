"""Sizes past which input is refused before anything is allocated for it."""

MAX_DESIGN_CELLS = 2_000_000_000  # stored values of one design matrix: 16 GB
MAX_CLASSES = 1_000
MOST_NUMBERED_CLASSES = 20  # a target of more distinct whole numbers is read as amounts
MAX_POLYNOMIAL_DEGREE = 30
MAX_POLYNOMIAL_TERMS = 20_000
MAX_LIBSVM_INDEX = 50_000_000
MAX_DECOMPRESSED_BYTES = 8 * 2**30
MAX_FITS = 100_000  # in one experiment, over all grids, seeds and folds
MAX_COEFFICIENTS = 200_000_000  # classes × terms
MAX_HESSIAN_SIDE = 2_500  # coefficients up to which a Hessian is formed and factorised
