# Rscript glmnet.R FOLDER TOLERANCE FOLDS: prints the seconds of a path, and writes its coefficients.
suppressMessages(library(glmnet))
given <- commandArgs(TRUE)
path <- function(name) file.path(given[1], name)
read <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)
y <- read("y")
X <- if (file.exists(path("indptr"))) {
  ends <- read("indptr")
  sparseMatrix(read("indices") + 1, p = ends, x = read("X"), dims = c(length(y), length(ends) - 1))
} else {
  matrix(read("X"), length(y))
}
glmnet.control(fdev = 0, devmax = 1)
keys <- list(X, y, family = "binomial", lambda = read("l1"), standardize = FALSE)
keys <- c(keys, thresh = as.numeric(given[2]), maxit = 1e7)
folds <- as.integer(given[3])
seconds <- system.time(
  fit <- if (folds) do.call(cv.glmnet, c(keys, nfolds = folds))$glmnet.fit else do.call(glmnet, keys)
)[["elapsed"]]
writeBin(as.vector(as.matrix(coef(fit))), path("coefficients"))
cat(seconds)
