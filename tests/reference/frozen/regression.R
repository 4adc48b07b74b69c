# R's answers for the regression statistics that the case files don't cover.
#   Rscript regression.R        (in this folder; writes regression.json)
suppressMessages({
  library(survival); library(ordinal); library(car); library(sandwich); library(pROC)
  library(leaps); library(rms); library(jsonlite)
})
clinical <- function(name) read.csv(sprintf("../data/clinical/%s.csv", name), na.strings = "")
births <- transform(clinical("birthwt"), race = factor(race))
first <- function(x) unname(head(x, 25))

linear <- local({
  fit <- lm(bwt ~ age + lwt + race + smoke, births)
  x <- model.matrix(fit)[, -1]; t <- coef(summary(fit))[-1, 3]
  crossed <- lm(bwt ~ age * smoke + lwt, births)
  robust <- vcovHC(fit, "HC3")
  crime <- clinical("uscrime")
  subsets <- summary(regsubsets(y ~ ., crime[c("y", "m", "so", "ed", "po1", "po2", "u1", "u2", "gdp", "ineq", "prob")], nvmax = 10))
  list(aic = AIC(fit), bic = BIC(fit), gvif = car::vif(fit)[, 1],
       standardised = coef(fit)[-1] * apply(x, 2, sd) / sd(births$bwt),
       partial_r = t / sqrt(t^2 + df.residual(fit)),
       standardised_residual = first(rstandard(fit)), shapiro_p = shapiro.test(resid(fit))$p.value,
       hc3_se = sqrt(diag(robust)), hc3_f = head(Anova(fit, vcov. = robust)$F, 4),
       with_interaction_f = anova(lm(bwt ~ smoke + lwt, births), crossed)$F[2],
       age_in_smokers = 10 * sum(coef(crossed)[c("age", "age:smoke")]),
       nested_f = anova(lm(bwt ~ age + lwt, births), fit)$F[2],
       subsets_r2 = subsets$rsq, subsets_cp = subsets$cp, subsets_adjusted_r2 = subsets$adjr2)
})

logistic <- local({
  logit <- function(f) glm(f, binomial, births, epsilon = 1e-14)
  fit <- logit(low ~ age + lwt + race + smoke); b <- coef(fit)[-1]
  curve <- roc(births$low, fitted(fit), direction = "<", quiet = TRUE)
  knots <- quantile(births$lwt, c(.05, .35, .65, .95))
  at <- coords(curve, .3, ret = c("sensitivity", "specificity", "ppv", "npv"))
  list(aic = AIC(fit), bic = BIC(fit), wald = c(b %*% solve(vcov(fit)[-1, -1], b)), gvif = car::vif(fit)[, 1],
       c_interval = c(ci.auc(curve))[c(1, 3)], rates = unlist(at),
       leverage = first(hatvalues(fit)), cooks_distance = first(cooks.distance(fit)),
       residual = first(resid(fit)), unadjusted_race = exp(coef(logit(low ~ race))[-1]),
       spline = coef(logit(low ~ rcspline.eval(lwt, knots, inclx = TRUE))))
})

# Firth's penalised likelihood and its profile, by general-purpose search.
firth <- local({
  d <- read.csv("../data/traps/separation.csv")
  x <- model.matrix(~ age + pupils, d)
  penalised <- function(b) {
    p <- plogis(c(x %*% b))
    sum(dbinom(d$died, 1, p, log = TRUE)) + c(determinant(crossprod(x * sqrt(p * (1 - p))))$modulus) / 2
  }
  top <- function(f, k) -nlminb(rep(0, k), function(b) -f(b), control = list(rel.tol = 1e-14))$objective
  best <- top(penalised, 3)
  ratio <- function(value) 2 * (best - top(function(b) penalised(c(b, value)), 2))
  limit <- function(range) uniroot(function(v) ratio(v) - qchisq(.95, 1), range, tol = 1e-10)$root
  list(interval = c(limit(c(-2, 3)), limit(c(4, 15))), lr = ratio(0))
})

ordinal <- local({
  d <- transform(clinical("housing"), sat = factor(sat, c("Low", "Medium", "High")))
  fit <- clm(sat ~ infl + type + cont, data = d, control = list(gradTol = 1e-10))
  own_cuts <- function(term) {
    rest <- reformulate(setdiff(c("infl", "type", "cont"), term), "sat")
    2 * c(logLik(clm(rest, nominal = reformulate(term), data = d)) - logLik(fit))
  }
  gap <- c(-1, 1)
  list(aic = AIC(fit), proportional_odds = sapply(c("infl", "type", "cont"), own_cuts),
       gap = diff(fit$alpha), gap_se = sqrt(c(gap %*% vcov(fit)[1:2, 1:2] %*% gap)),
       above_medium = coef(glm(sat == "High" ~ infl + type + cont, binomial, d, epsilon = 1e-14))[-1],
       interval = with(predict(fit, data.frame(infl = "High", type = "Tower", cont = "Low"), interval = TRUE), list(c(lwr), c(upr))))
})

cox <- lapply(c(efron = "efron", breslow = "breslow"), function(ties) {
  d <- clinical("veteran")
  fit <- coxph(Surv(time, status) ~ karno + age + trt + strata(celltype), d, ties = ties, eps = 1e-11)
  index <- round(fit$linear.predictors, 10)
  pairs <- concordance(Surv(time, status) ~ index + strata(celltype), d, reverse = TRUE)
  score <- resid(fit, "score"); zph <- cox.zph(fit)
  typical <- data.frame(karno = 60, age = 62, trt = 1, celltype = "adeno")
  list(aic = AIC(fit), bic = BIC(fit), c_se = sqrt(pairs$var), counts = colSums(pairs$count)[1:3],
       residual = first(resid(fit)), deviance_residual = first(resid(fit, "deviance")),
       cooks_distance = first(rowSums(score %*% vcov(fit) * score) / 3),
       schoenfeld = sort(unname(zph$y[, "karno"])),
       baseline = with(survfit(fit, typical), cumhaz[n.event > 0]))
})

unnamed <- function(x) if (is.list(x)) lapply(x, unnamed) else unname(x)
answers <- list(linear = linear, logistic = logistic, firth = firth, ordinal = ordinal, cox = cox)
write_json(unnamed(answers), "regression.json", auto_unbox = TRUE, digits = I(12))
