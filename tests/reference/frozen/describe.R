# R's answers for the exploratory statistics that the case files don't cover.
#   Rscript describe.R        (in this folder; writes describe.json)
library(jsonlite)
pbc <- read.csv("../data/clinical/pbc.csv", na.strings = "")
first <- function(x) unname(head(x, 25))
test <- function(t) list(statistic = unname(t$statistic), df = unname(t$parameter[1]), p = t$p.value)

one <- local({
  x <- c(na.omit(pbc$chol)); d <- density(x); q <- quantile(x, c(.25, .75))
  slope <- diff(q) / diff(qnorm(c(.25, .75)))
  list(summary = list(n = length(x), mean = mean(x), sd = sd(x), q1 = q[[1]], median = median(x), q3 = q[[2]],
                      whisker_low = min(x[x >= q[1] - 1.5 * IQR(x)]), whisker_high = max(x[x <= q[2] + 1.5 * IQR(x)]),
                      shapiro_w = shapiro.test(x)$statistic, shapiro_p = shapiro.test(x)$p.value,
                      normal_slope = slope, normal_intercept = q[1] - slope * qnorm(.25)),
       counts = hist(x, seq(100, 1800, 100), right = FALSE, plot = FALSE)$counts,
       density_x = d$x[seq(1, 512, 16)], density_y = d$y[seq(1, 512, 16)],
       quantiles = first(qqnorm(x, plot.it = FALSE)$x), few_quantiles = qqnorm(pbc$age[1:7], plot.it = FALSE)$x)
})

shapiro <- lapply(c(3, 4, 5, 6, 11, 12, 50, 5000), function(n) {
  t <- shapiro.test(sin(seq_len(n))^3 + cos(seq_len(n)^2))
  list(n = n, w = t$statistic, p = t$p.value)
})

smoother <- local({
  at <- function(x, y, grid, ...) approx(lowess(x, y, ...), xout = grid, ties = mean)$y
  i <- 1:20000; x <- exp(2 * sin(i))
  list(robust = at(pbc$bili, pbc$albumin, 1:20), binary = at(pbc$age, pbc$bili > 5, seq(30, 75, 5), iter = 0),
       tied = with(na.omit(pbc[c("edema", "age")]), at(edema, age, c(0, .5, 1))),
       large = at(x, sqrt(x) + cos(i^2), 1:7))
})

baseline <- local({
  few <- pbc[1:30, ]
  list(chol_mean = tapply(pbc$chol, pbc$sex, mean, na.rm = TRUE), chol_q3 = tapply(pbc$chol, pbc$sex, quantile, .75, na.rm = TRUE),
       chol_missing = tapply(is.na(pbc$chol), pbc$sex, sum), sex_by_stage = c(prop.table(table(pbc$sex, pbc$stage), 2)),
       welch_t = test(t.test(chol ~ sex, pbc)), welch_anova = test(oneway.test(chol ~ stage, pbc)),
       mann_whitney = test(wilcox.test(chol ~ sex, pbc)), kruskal_wallis = test(kruskal.test(chol ~ stage, pbc)),
       exact_mann_whitney = test(wilcox.test(age ~ sex, few)))
})

counts <- lapply(list(rbind(c(20, 31), c(17, 9)), rbind(c(3, 1), c(1, 3)), rbind(c(1, 14), c(9, 2)),
                      unclass(table(pbc$sex, pbc$stage)), rbind(c(2, 0, 5, 3), c(1, 4, 0, 2), c(6, 1, 1, 0)),
                      rbind(c(2, 10, 15, 13, 9), c(1, 14, 20, 12, 8), c(6, 11, 9, 20, 5))), function(m) {
  chi2 <- suppressWarnings(chisq.test(m, correct = FALSE))
  list(table = unname(m), p = if (min(chi2$expected) >= 5) chi2$p.value else fisher.test(m, workspace = 2e7)$p.value)
})

cross <- local({
  t <- chisq.test(table(pbc$stage, pbc$bili > 1), correct = FALSE)
  c(test(t), list(count = c(t(t$observed)), expected = c(t(t$expected)), residual = c(t(t$residuals)),
                  share_of_x = c(t(prop.table(t$observed, 1)))))
})

two <- local({
  d <- na.omit(pbc[c("chol", "bili", "sex")]); fit <- lm(bili ~ chol, d); xy <- as.matrix(d[1:2])
  band <- predict(fit, data.frame(chol = range(d$chol)), interval = "confidence")
  in_box <- apply(abs(scale(xy)) <= qnorm(.975), 1, all)
  in_ellipse <- mahalanobis(xy, colMeans(xy), cov(xy)) <= qchisq(.95, 2)
  men <- xy[d$sex == "m", ]
  list(fit = list(intercept = coef(fit)[[1]], slope = coef(fit)[[2]], ci_low = confint(fit)[2, 1], ci_high = confint(fit)[2, 2],
                  p = cor.test(d$chol, d$bili)$p.value, pearson = cor(xy)[1, 2], spearman = cor(xy, method = "spearman")[1, 2]),
       band = list(y = band[, 1], ci_low = band[, 2], ci_high = band[, 3]),
       kinds = c(table(!in_ellipse, !in_box)), box_high = colMeans(xy) + qnorm(.975) * apply(xy, 2, sd),
       men_mean = colMeans(men), men_inverse = solve(cov(men)), chi2 = qchisq(.95, 2))
})

many <- local({
  d <- na.omit(pbc[c("bili", "chol", "albumin", "copper")]); x <- as.matrix(d)
  distances <- function(x) mahalanobis(x, colMeans(x), cov(x))
  fits <- lapply(names(d), function(v) lm(reformulate(".", v), d))
  f <- sapply(fits, function(fit) summary(fit)$fstatistic)
  e <- eigen(cor(x)); worst <- which.max(distances(x))
  list(cross_products = crossprod(scale(x, scale = FALSE)), inverse = solve(cov(x)), spearman = cor(x, method = "spearman"),
       f = f[1, ], p = pf(f[1, ], f[2, ], f[3, ], lower.tail = FALSE), row = as.integer(rownames(d)[worst]) - 1,
       normal_quantile = first(qqnorm(distances(x)^(1 / 3), plot.it = FALSE)$x),
       contribution = c(e$vectors %*% (t(e$vectors) / sqrt(e$values)) %*% scale(x)[worst, ])^2,
       expected = sapply(fits, function(fit) fitted(fit)[[worst]]), d2_without = sapply(1:4, function(j) distances(x[, -j])[[worst]]))
})

write_json(list(one = one, shapiro = shapiro, smoother = smoother, baseline = baseline, counts = counts, cross = cross,
                two = two, many = many), "describe.json", auto_unbox = TRUE, digits = I(12))
