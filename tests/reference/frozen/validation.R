# R's answers for external validation and decision curves.
#   Rscript validation.R        (in this folder; writes validation.json)
suppressMessages({library(survival); library(jsonlite)})
clinical <- function(name) read.csv(sprintf("../data/clinical/%s.csv", name), na.strings = "")

study <- clinical("breast_rotterdam"); other <- clinical("breast_gbsg"); horizon <- 1826.5
fit <- coxph(Surv(days, relapse_or_death) ~ age + grade + nodes + strata(size), study, eps = 1e-11)
risk <- 1 - exp(-predict(fit, transform(other, days = horizon), type = "expected"))
observed <- function(rows) {
  1 - summary(survfit(Surv(days, relapse_or_death) ~ 1, other[rows, ]), times = horizon)$surv
}
weight <- rttright(Surv(days, relapse_or_death) ~ 1, other, times = horizon)
had_event <- other$relapse_or_death == 1 & other$days <= horizon
treated <- risk >= .5
cox <- list(
  brier = sum(weight * (had_event - risk)^2) / sum(weight),
  intercept = uniroot(function(a) mean(1 - (1 - risk)^exp(a)) - observed(TRUE), c(-2, 2), tol = 1e-12)$root,
  benefit_at_half = mean(treated) * (2 * observed(treated) - 1),
  top_group = observed(risk > quantile(risk, .9, type = 1)))

train <- clinical("pima_train"); test <- clinical("pima_test")
predicted <- predict(lm(glu ~ bmi + age, train), test)
linear <- list(rmse = sqrt(mean((test$glu - predicted)^2)), slope = coef(lm(test$glu ~ predicted))[[2]],
               intercept = mean(test$glu - predicted))

write_json(list(cox = cox, linear = linear), "validation.json", auto_unbox = TRUE, digits = I(12))
