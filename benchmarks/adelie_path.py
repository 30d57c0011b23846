"""adelie_path.py FOLDER TOLERANCE: prints the seconds of a path, and writes its coefficients."""

import sys
from pathlib import Path
from time import perf_counter

import adelie
import numpy as np
from scipy import sparse

folder, tol = Path(sys.argv[1]), float(sys.argv[2])
y, l1, values = (np.fromfile(folder / name) for name in ("y", "l1", "X"))
times = []
for threads in (1, 2):
    if (folder / "indptr").exists():
        places = (np.fromfile(folder / name).astype(np.int32) for name in ("indices", "indptr"))
        X = sparse.csc_matrix((values, *places))
        X.resize(len(y), X.shape[1])
        X = adelie.matrix.sparse(X, n_threads=threads)
    else:
        X = adelie.matrix.dense(values.reshape(-1, len(y)).T, n_threads=threads)
    keys = {"tol": tol, "irls_tol": tol, "early_exit": False, "progress_bar": False}
    began = perf_counter()
    state = adelie.grpnet(X, adelie.glm.binomial(y), lmda_path=l1, n_threads=threads, **keys)
    times.append(perf_counter() - began)
np.column_stack([state.intercepts, state.betas.toarray()]).tofile(folder / "coefficients")
print(min(times))
