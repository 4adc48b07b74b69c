# Writes discriminant.json. Run from this folder: Rscript discriminant.R
library(MASS)
study <- function(name) read.csv(file.path("../data/clinical", paste0(name, ".csv")))
out <- list()

# Four unequal groups -------------------------------------------------------------------------
variables <- c("age", "bili", "albumin", "platelet", "protime")
pbc <- na.omit(study("pbc")[c("stage", variables)])
x <- as.matrix(pbc[variables]); g <- factor(pbc$stage)
n <- nrow(x); p <- ncol(x); k <- nlevels(g); sizes <- c(table(g))
model <- manova(x ~ g)
tests <- sapply(c("Wilks", "Pillai"), function(test) summary(model, test = test)$stats[1, ])
out$manova <- list(value = tests[2, ], f = tests[3, ], df = tests[4, ], df_residual = tests[5, ], p = tests[6, ])
alone <- sapply(summary.aov(model), function(a) c(a[1, "F value"], a[1, "Pr(>F)"], a[2, 2] / sum(a[, 2])))
pooled <- summary(model)$SS$Residuals / (n - k)
out$variables <- list(f = alone[1, ], p = alone[2, ], wilks = alone[3, ], pooled_sd = sqrt(diag(pooled)))
by_group <- function(f) c(apply(x, 2, tapply, g, f))
out$means <- list(mean = by_group(mean), sd = by_group(sd))

fit <- lda(x, g)
standardised <- fit$scaling * sqrt(diag(pooled))
signs <- diag(apply(standardised, 2, function(w) sign(w[which.max(abs(w))])))
raw <- fit$scaling %*% signs; scores <- predict(fit)$x %*% signs
out$canonical_coefficients <- list(
  raw = c(rbind(-colMeans(x) %*% raw, raw)), standardised = c(rbind(NA, standardised %*% signs)),
  correlation = c(rbind(NA, cor(residuals(model), residuals(lm(scores ~ g))))))
correlation <- cancor(x, model.matrix(~g)[, -1])$cor
wilks <- rev(cumprod(rev(1 - correlation^2)))
chi2 <- -(n - 1 - (p + k) / 2) * log(wilks)
out$canonical <- list(share = fit$svd^2 / sum(fit$svd^2), correlation = correlation, wilks = wilks,
                      chi2 = chi2, p = pchisq(chi2, (p - 0:2) * (k - 1 - 0:2), lower.tail = FALSE))
out$scores <- list(axis_1 = scores[1:20, 1], axis_3 = scores[1:20, 3])
out$centroids <- list(axis_1 = c(tapply(scores[, 1], g, mean)), axis_2 = c(tapply(scores[, 2], g, mean)))
pairs <- combn(k, 2)
contrast <- function(pair) {
  test <- car::linearHypothesis(lm(x ~ 0 + g), (1:k == pair[1]) - (1:k == pair[2]))
  sum(diag(solve(test$SSPE, test$SSPH))) * (n - k)
}
t2 <- apply(pairs, 2, contrast); f <- t2 * (n - k - p + 1) / (p * (n - k))
out$distances <- list(
  d2 = apply(pairs, 2, function(pair) mahalanobis(fit$means[pair[1], ], fit$means[pair[2], ], pooled)),
  hotelling_t2 = t2, f = f, p = pf(f, p, n - k - p + 1, lower.tail = FALSE))
own <- sapply(split(as.data.frame(x), g), function(part) log(det(cov(part))))
m <- (n - k) * log(det(pooled)) - sum((sizes - 1) * own)
chi2 <- m * (1 - (sum(1 / (sizes - 1)) - 1 / (n - k)) * (2 * p^2 + 3 * p - 1) / (6 * (p + 1) * (k - 1)))
df <- p * (p + 1) * (k - 1) / 2
out$box <- list(box_m = m, box_chi2 = chi2, box_df = df, box_p = pchisq(chi2, df, lower.tail = FALSE))

prior <- c(0.1, 0.2, 0.3, 0.4)
counts <- function(posterior, actual) c(table(factor(max.col(posterior, "first"), 1:nlevels(actual)), actual))
out$quadratic <- list(leave_one_out = counts(qda(x, g, prior = prior, CV = TRUE)$posterior, g))
scaled <- scale(x)
logistic <- nnet::multinom(relevel(g, "4") ~ scaled, reltol = 1e-16, abstol = 0, maxit = 1e4, trace = FALSE)
lr <- -2 * sum(sizes * log(sizes / n)) - logistic$deviance
out$multinomial <- list(
  estimate = c(t(coef(logistic))[-1, ] / apply(x, 2, sd)),
  se = c(t(summary(logistic)$standard.errors)[-1, ] / apply(x, 2, sd)))
out$multinomial_test <- list(lr = lr, lr_p = pchisq(lr, p * (k - 1), lower.tail = FALSE))

# Forward selection: the F to enter is that of the groups, given the variables already in.
entered <- character(); steps <- NULL
repeat {
  tests <- sapply(setdiff(variables, entered), function(v) {
    a <- anova(lm(reformulate(c(entered, "g"), v), pbc))["g", ]
    c(a$`F value`, a$`Pr(>F)`)
  })
  if (min(tests[2, ]) >= 0.05) break
  best <- which.min(tests[2, ]); entered <- c(entered, colnames(tests)[best])
  z <- x[, entered, drop = FALSE]
  lambda <- det(crossprod(residuals(lm(z ~ g)))) / det(crossprod(scale(z, scale = FALSE)))
  steps <- rbind(steps, c(tests[, best], lambda))
  if (length(entered) == p) break
}
out$steps <- list(term = entered, statistic = steps[, 1], p = steps[, 2], wilks = steps[, 3])

# Two groups, and a second data set -------------------------------------------------------------
train <- study("pima_train"); test <- study("pima_test")
train$type <- factor(train$type); test$type <- factor(test$type)
f <- type ~ glu + bmi + ped + age
prior <- c(0.3, 0.7)
fit <- lda(f, train, prior = prior)
out$evaluate <- list(count = counts(predict(fit, test)$posterior, test$type))
x <- as.matrix(train[all.vars(f)[-1]])
pooled <- crossprod(residuals(lm(x ~ train$type))) / (nrow(x) - 2)
weights <- solve(pooled, fit$means[1, ] - fit$means[2, ])
out$fisher <- list(estimate = c(-sum(weights * colMeans(fit$means)), weights))
d2 <- sum(weights * (fit$means[1, ] - fit$means[2, ]))
lesser <- function(s) pmin(prior[1] * dnorm(s, d2 / 2, sqrt(d2)), prior[2] * dnorm(s, -d2 / 2, sqrt(d2)))
out$two_groups <- list(theoretical_error = integrate(lesser, -30, 30, rel.tol = 1e-11)$value)

binary <- function(d) {
  shares <- c(table(d$type))
  d$shift <- -log(prior[1] * shares[[2]] / (prior[2] * shares[[1]]))
  glm(update(f, type == "No" ~ . + offset(shift)), binomial, d, control = list(epsilon = 1e-14))
}
estimates <- coef(summary(binary(train)))
out$binary <- list(estimate = estimates[, 1], se = estimates[, 2], p = estimates[, 4])
index <- sapply(seq_len(nrow(train)), function(i) sum(coef(binary(train[-i, ])) * c(1, x[i, ])))
out$binary_left_out <- list(leave_one_out = ifelse(index >= 0, "No", "Yes"))

plain <- rapply(out, unname, how = "replace")
jsonlite::write_json(plain, "discriminant.json", digits = I(12), auto_unbox = TRUE, na = "null")
