# R's answers for the principal component statistics that the case files don't cover.
#   Rscript pca.R        (in this folder; writes pca.json)
library(jsonlite)
pbc <- read.csv("../data/clinical/pbc.csv", na.strings = "")
active <- c("age", "bili", "albumin", "platelet")

oriented <- function(x, ...) {
  fit <- prcomp(x, ...)
  sign <- apply(fit$rotation, 2, function(a) sign(a[which.max(abs(a))]))
  fit$rotation <- sweep(fit$rotation, 2, sign, "*"); fit$x <- sweep(fit$x, 2, sign, "*")
  fit
}

# The first five rows are supplementary.
analysis <- function(scale) {
  d <- pbc[-(1:5), ]; d <- d[complete.cases(d[active]), ]; n <- nrow(d)
  fit <- oriented(d[active], scale. = scale); aside <- predict(fit, pbc[1:5, ])
  centres <- apply(fit$x, 2, tapply, d$sex, mean); sizes <- c(table(d$sex))
  list(correlations = cor(d[active], fit$x), variable_contributions = fit$rotation^2, variable_cos2 = cor(d[active], fit$x)^2,
       rows = head(fit$x), row_contributions = head(prop.table(fit$x^2, 2)), row_cos2 = head(prop.table(fit$x^2, 1)),
       supplementary_rows = aside, supplementary_row_cos2 = prop.table(aside^2, 1),
       supplementary_correlations = cor(d$chol, fit$x, use = "complete.obs"), supplementary_levels = centres,
       supplementary_v_tests = centres / sqrt(outer((n - sizes) / (n - 1) / sizes, colMeans(fit$x^2))))
}

biplots <- local({
  fit <- oriented(na.omit(pbc[active]), scale. = TRUE)
  lapply(c(distance = 0, symmetric = .5, correlation = 1), function(power) {
    lambda <- fit$sdev[c(3, 1)]^power
    list(rows = head(t(t(fit$x[, c(3, 1)]) / lambda)), variables = t(t(fit$rotation[, c(3, 1)]) * lambda))
  })
})

graded <- oriented(sweep(na.omit(pbc[active]), 2, c(1e-4, 1e4, 1e-3, 1e2), "*"))
wide <- oriented(pbc[1:4, c(active, "chol", "copper")], scale. = TRUE)

set.seed(1)
noise <- function(sd, scale) {
  draws <- replicate(20000, prcomp(matrix(rnorm(4 * 30), 30) %*% diag(sd), scale. = scale)$sdev^2)
  list(noise_mean = rowMeans(draws), noise_limit = unname(apply(draws, 1, quantile, .95)))
}
sd <- sapply(head(na.omit(pbc[active]), 30), sd)

write_json(list(scaled = analysis(TRUE), unscaled = analysis(FALSE), biplots = biplots,
                graded = list(eigenvalues = graded$sdev^2, loadings = graded$rotation, rows = head(graded$x)),
                wide = list(eigenvalues = wide$sdev[1:3]^2, loadings = wide$rotation[, 1:3], rows = wide$x[, 1:3]),
                noise = list(scaled = noise(sd, TRUE), unscaled = noise(sd, FALSE))),
           "pca.json", digits = I(12))
