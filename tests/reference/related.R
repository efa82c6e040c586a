# Errors and tests for related rows, from clubSandwich, and Tukey's widest gap.
#
#   Rscript related.R          (run in this folder; writes related.json)

library(clubSandwich)

read <- function(name) read.csv(file.path("data", paste0(name, ".csv")))

clustered <- function(name, formula, cluster, at, weights = NULL) {
  data <- read(name)
  fit <- lm(as.formula(formula), data)
  row <- model.matrix(delete.response(terms(fit)), at, xlev = fit$xlevels)
  term_of <- attr(model.matrix(fit), "assign")
  if (!is.null(weights)) {
    # Weights are inverse variances, so the reference is the fit to rescaled rows.
    root <- sqrt(eval(parse(text = weights), data))
    fit <- lm(I(root * model.response(model.frame(fit))) ~ 0 + I(root * model.matrix(fit)))
  }
  V <- vcovCR(fit, cluster = data[[cluster]], type = "CR2")
  tests <- coef_test(fit, V, test = "Satterthwaite")
  limits <- conf_int(fit, V)
  mean <- linear_contrast(fit, V, row)
  list(
    data = name, formula = formula, cluster = cluster, weights = weights, at = as.list(at),
    se = I(tests$SE), df = I(tests$df_Satt), p = I(tests$p_Satt), lower = I(limits$CI_L), upper = I(limits$CI_U),
    last_term_p = Wald_test(fit, constrain_zero(which(term_of == max(term_of))), V, test = "HTZ")$p_val,
    mean = c(mean$CI_L, mean$CI_U)
  )
}

generalised <- function(name, formula, family, cluster) {
  data <- read(name)
  fit <- glm(as.formula(formula), family, data, control = list(epsilon = 1e-14))
  fit <- update(fit, start = coef(fit))
  root <- sqrt(fit$weights)
  rescaled <- lm(I(root * (fit$linear.predictors + fit$residuals)) ~ 0 + I(root * model.matrix(fit)))
  tests <- lapply(list(rescaled, fit), coef_test, vcov = "CR2", cluster = data[[cluster]])
  list(
    data = name, formula = formula, family = family, cluster = cluster,
    se = tests[[1]]$SE, df = tests[[1]]$df_Satt, glm_se = tests[[2]]$SE
  )
}

# HC2 with Bell and McCaffrey's degrees of freedom is CR2 with a cluster for each row.
robust <- function(name, formula) {
  data <- read(name)
  fit <- lm(as.formula(formula), data)
  V <- vcovCR(fit, cluster = seq_len(nrow(data)), type = "CR2")
  stopifnot(all.equal(as.vector(V), as.vector(sandwich::vcovHC(fit, "HC2"))))
  tests <- coef_test(fit, V, test = "Satterthwaite")
  limits <- conf_int(fit, V, level = 0.9)
  list(
    data = name, formula = formula, se = tests$SE, df = tests$df_Satt, p = tests$p_Satt,
    lower = limits$CI_L, upper = limits$CI_U,
    all_slopes_p = Wald_test(fit, constrain_zero(seq_along(coef(fit))[-1]), V, test = "HTZ")$p_val
  )
}

# The three one-way tests from which two-way errors are put together.
crossed <- function(name, formula, clusters) {
  data <- read(name)
  fit <- lm(as.formula(formula), data)
  ways <- list(data[[clusters[1]]], data[[clusters[2]]], interaction(data[clusters], drop = TRUE))
  tests <- lapply(ways, function(way) coef_test(fit, vcov = "CR2", cluster = way))
  list(
    data = name, formula = formula, clusters = clusters,
    se = lapply(tests, `[[`, "SE"), df = lapply(tests[1:2], `[[`, "df_Satt")
  )
}

lake <- read("lake_huron")
stretches <- ((seq_len(nrow(lake)) - 1) * 5) %/% nrow(lake)
gaps <- TukeyHSD(aov(weight ~ factor(Diet), subset(read("chick_weight"), Time == 10)))[[1]]

jsonlite::write_json(list(
  clustered = list(
    clustered("orthodont", "distance ~ age + Sex", "Subject", data.frame(age = 11, Sex = "Female")),
    clustered("chick_weight", "weight ~ Time * factor(Diet)", "Chick", data.frame(Time = 7, Diet = 3)),
    clustered("chick_weight", "log(weight) ~ Time + factor(Diet)", "Chick", data.frame(Time = 7, Diet = 2)),
    clustered("chick_weight", "weight ~ Time", "Chick", data.frame(Time = 7), weights = "1 / (Time + 1)"),
    clustered("mtcars", "mpg ~ wt + hp + factor(gear)", "carb", data.frame(wt = 3, hp = 120, gear = 4))
  ),
  generalised = list(
    generalised("chick_weight", "weight ~ Time + factor(Diet)", "poisson", "Chick"),
    generalised("orthodont", "I(distance > 24) ~ age + Sex", "binomial", "Subject")
  ),
  robust = list(
    robust("cars", "dist ~ speed"),
    robust("chick_weight", "weight ~ Time + factor(Diet)"),
    robust("mtcars", "mpg ~ wt + factor(gear)")
  ),
  crossed = list(
    crossed("chick_weight", "weight ~ Time + factor(Diet)", c("Chick", "Time")),
    crossed("mtcars", "mpg ~ wt + hp", c("carb", "cyl"))
  ),
  serial = sqrt(diag(vcovCR(lm(value ~ time, lake), cluster = stretches, type = "CR3"))),
  widest = unname(gaps[which.max(abs(gaps[, "diff"])), ])
), "related.json", digits = NA, auto_unbox = TRUE, null = "null", pretty = TRUE)
