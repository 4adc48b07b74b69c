# Writes kaplan_meier.json. Run from this folder: Rscript kaplan_meier.R
library(survival)
study <- function(name) read.csv(file.path("../data/clinical", paste0(name, ".csv")))
veteran <- study("veteran")
lung <- study("lung")
pbc <- study("pbc")
upper <- function(chi2, df) pchisq(chi2, df, lower.tail = FALSE)
out <- list()

f <- Surv(time, status) ~ celltype
fit <- survfit(f, veteran, conf.type = "log-log", conf.int = 0.9)
se <- fit$std.err * fit$surv
out$life_table <- list(
  time = fit$time, at_risk = fit$n.risk, events = fit$n.event, censored = fit$n.censor,
  survival = fit$surv, se = se, ci_low = fit$lower, ci_high = fit$upper, hazard = fit$cumhaz,
  hazard_low = fit$cumhaz * exp(-qnorm(0.95) * fit$std.chaz / fit$cumhaz),
  risk_high = 1 - fit$lower, log_log = ifelse(fit$surv > 0, log(-log(fit$surv)), NA))
s <- summary(fit, times = c(30, 51, 100, 180))
out$at_times <- list(at_risk = s$n.risk, survival = s$surv, se = s$std.err, ci_low = s$lower,
                     events = ave(s$n.event, s$strata, FUN = cumsum))

means <- summary(fit, rmean = 150)$table
out$restricted_means <- list(estimate = means[, "rmean"], se = means[, "se(rmean)"])
pairs <- combn(4, 2)
gap <- means[pairs[2, ], "rmean"] - means[pairs[1, ], "rmean"]
gap_se <- sqrt(means[pairs[2, ], "se(rmean)"]^2 + means[pairs[1, ], "se(rmean)"]^2)
out$restricted_mean_differences <- list(
  estimate = gap, ci_low = gap - qnorm(0.95) * gap_se, p = upper((gap / gap_se)^2, 1))

test <- survdiff(f, veteran)
out$expected <- list(observed = test$obs, expected = test$exp)
chi2 <- apply(pairs, 2, function(pair) {
  survdiff(f, veteran[veteran$celltype %in% sort(unique(veteran$celltype))[pair], ])$chisq
})
out$pairwise <- list(statistic = chi2, p = upper(chi2, 1), holm_p = p.adjust(upper(chi2, 1), "holm"))
test <- survdiff(Surv(time, status) ~ celltype + strata(trt, prior), veteran)
out$stratified <- list(logrank = test$chisq, logrank_p = upper(test$chisq, 3))

# The score test of the exact partial likelihood is the log-rank test for trend.
trend <- coxph(Surv(time, status) ~ karno + strata(trt), veteran, ties = "exact")$score
out$trend <- list(trend = trend, trend_p = upper(trend, 1))

follow_up <- function(f) rbind(summary(survfit(f, lung))$table)[, "median"]
out$follow_up <- list(all = follow_up(Surv(time, status == 1) ~ 1),
                      groups = follow_up(Surv(time, status == 1) ~ sex))

fit <- survfit(Surv(time, factor(status)) ~ sex, pbc, conf.type = "log-log")
at <- fit$n.event[, 3] > 0
out$incidence <- list(incidence = fit$pstate[at, 3], se = fit$std.err[at, 3],
                      ci_low = fit$lower[at, 3], ci_high = fit$upper[at, 3])
out$cause_specific <- list(logrank = survdiff(Surv(time, status == 2) ~ sex, pbc)$chisq)

plain <- rapply(out, unname, how = "replace")
jsonlite::write_json(plain, "kaplan_meier.json", digits = I(12), auto_unbox = TRUE, na = "null")
