# Models with absorbed effects, by fixest's feols. This also makes up data/panel.csv.
library(fixest)
library(jsonlite)
setFixest_notes(FALSE)
set.seed(2611)

# 36 units in 9 regions over 7 years, with gaps. The last three units are seen once.
d <- expand.grid(year = 2011:2017, id = 1:36)
d <- d[runif(nrow(d)) < 0.8 & (d$id <= 33 | !duplicated(d$id)), ]
d <- rbind(d, data.frame(year = c(2012, 2018, 2018, 2013), id = c(37, 37, 38, 39)))
n <- nrow(d)
level <- rnorm(39)[d$id]
d$unit <- sprintf("u%02d", d$id)
d$region <- LETTERS[d$id %% 9 + 1]
d$day <- sprintf("%d-03-01", d$year)
d$shift <- sample(c("dawn", "day", "dusk", "night"), n, replace = TRUE)
# Firms fall into three sets that share no unit.
d$firm <- paste0("f", d$id %% 3, sample(4, n, replace = TRUE))
d$g <- sample(c("a", "b", "c"), n, replace = TRUE)
d$x <- round(level + rnorm(n) + (d$year - 2014) / 5, 3)
d$z <- round(runif(n, 1, 9), 2)
d$w <- round(rexp(n) + 0.2, 2)
d$treated <- as.numeric(d$id %% 2 == 0)
d$after <- as.numeric(d$year >= 2015)
d$arm <- ifelse(d$treated == 1, "treated", "control")
d$period <- ifelse(d$after == 1, "late", "early")
d$y <- round(20 + 2 * level + 0.8 * d$x + 0.1 * d$z + (d$g == "b") + d$treated * d$after + rnorm(n), 3)
d$gappy <- replace(d$x, sample(n, 45), NA)
d$site <- replace(d$unit, sample(n, 9), NA)
write.csv(d, "data/panel.csv", row.names = FALSE, na = "")

model <- function(formula, cluster = NULL, weights = NULL, in_r = formula) {
  first <- trimws(strsplit(strsplit(formula, "|", fixed = TRUE)[[1]][2], "+", fixed = TRUE)[[1]][1])
  by <- if (is.null(cluster)) first else cluster
  errors <- if (by[1] == "none") "iid" else reformulate(by)
  fit <- if (is.null(weights)) {
    feols(as.formula(in_r), d, vcov = errors, fixef.tol = 1e-11)
  } else {
    feols(as.formula(in_r), d, vcov = errors, weights = d[[weights]], fixef.tol = 1e-11)
  }
  table <- coeftable(fit)
  list(
    formula = unbox(formula), cluster = if (length(cluster) > 1) cluster else unbox(cluster), weights = unbox(weights), n = unbox(nobs(fit)),
    levels = unname(fit$fixef_sizes), terms = rownames(table), estimate = unname(table[, 1]),
    se = unname(table[, 2]), p = unname(table[, 4]), lower = confint(fit)[, 1], upper = confint(fit)[, 2],
    df = unbox(degrees_freedom(fit, "t")), sigma = unbox(sigma(fit)),
    r_squared = unbox(unname(r2(fit, "r2"))), adj_r_squared = unbox(unname(r2(fit, "ar2"))),
    within_r_squared = unbox(unname(r2(fit, "wr2"))),
    rows = obs(fit), fitted = round(fitted(fit), 8), residuals = round(resid(fit), 8)
  )
}

models <- list(
  one_way = model("y ~ x | unit"),
  two_way = model("y ~ x + z | unit + year"),
  by_year = model("y ~ x | year + id"),
  dates = model("y ~ x | unit + day"),
  independent = model("y ~ x + z | unit + year", "none"),
  by_region = model("y ~ x + z | unit + year", "region"),
  by_both = model("y ~ x + z | unit + year", c("unit", "year")),
  by_region_and_shift = model("y ~ x | unit + year", c("region", "shift")),
  by_shift = model("y ~ x | unit + year", "shift"),
  weighted = model("y ~ x + g | unit + year", weights = "w"),
  weighted_independent = model("y ~ x | unit", "none", "w"),
  disconnected = model("y ~ x | unit + firm"),
  disconnected_independent = model("y ~ x | unit + firm", "none"),
  four_way = model("y ~ x + z | unit + year + shift + firm", weights = "w"),
  nested = model("y ~ x | unit + region"),
  nested_in_the_first = model("y ~ x | region + unit + year"),
  missing = model("y ~ gappy | site + year"),
  interactions = model("y ~ x * g + z | unit + year"),
  differences = model("y ~ treated:after + x | unit + year"),
  labelled_differences = model("y ~ arm:period + x | unit + year", in_r = "y ~ treated:after + x | unit + year"),
  logs = model("log(y) ~ log(z) + x + I(x^2) | unit + year"),
  offset = model("y ~ x + offset(z) | unit + year")
)

# Predictions at combinations that were and were not seen, and what lm says of each row, given indicators.
new <- data.frame(x = c(0.5, -1, 2, 0), z = c(2, 5, 8, 3), unit = c("u01", "u02", "u20", "u99"), year = 2011:2014)
two_way <- feols(y ~ x + z | unit + year, d, weights = ~w, fixef.tol = 1e-11)
used <- d[obs(two_way), ]
whole <- lm(y ~ x + z + unit + factor(year), used, weights = w)
moves <- dfbeta(whole)[, c("x", "z")]
answers <- list(
  models = models, new = new, predicted = predict(two_way, new),
  leverage = unname(hatvalues(whole)), studentised = unname(rstudent(whole)), aic = unbox(AIC(whole)),
  cooks_distance = unname(rowSums(moves %*% solve(vcov(whole)[c("x", "z"), c("x", "z")]) * moves) / 2)
)
write_json(answers, "absorbed.json", digits = I(12), na = "null", null = "null")
