# Verdicts, their sizes and coverage, by the rules in docs/methods.md.
#
#   Rscript verdicts.R         (run in this folder; writes verdicts.json)

source("reference.R")

# ---- helpers ----------------------------------------------------------------

grade <- function(violated, mild, p) {
  if (violated && p < 0.01) "violated" else if (mild && p < 0.05) "mild" else "ok"
}

UNKNOWN <- list(status = "unknown")

# fitted() gives equal rows values that differ by rounding, which would break their ties.
tied_fitted <- function(fit) rowSums(sweep(model.matrix(fit), 2, coef(fit), "*"))

# From 1 to 5. A value on a boundary belongs to the lower fifth.
fifth_of <- function(values) 1 + findInterval(values, quantile(values, 1:4 / 5), left.open = TRUE)

predictor_names <- function(fit) all.vars(formula(fit)[[3]])

is_category <- function(fit, name) any(c(name, sprintf("factor(%s)", name)) %in% names(fit$xlevels))

# A second look can only declare a violation. Of several, the best supported is shown.
with_second_looks <- function(main, looks) {
  looks <- Filter(function(look) look$status == "violated", looks)
  if (main$status == "violated" || !length(looks)) return(main)
  looks[[which.min(sapply(looks, `[[`, "p"))]]
}

# ---- the checks -------------------------------------------------------------

curve <- function(fit, values, comparisons = 1, predictor = NULL) {
  X <- model.matrix(fit)
  y <- model.response(model.frame(fit))
  v <- drop(scale(values, center = has_intercept(fit)))
  narrow <- lm(y ~ 0 + X, weights = fit_weights(fit))
  wide <- lm(y ~ 0 + X + I(v^2) + I(v^3), weights = fit_weights(fit))
  if (wide$rank == narrow$rank) return(UNKNOWN)
  share <- max(0, 1 - sigma(wide)^2 / sigma(narrow)^2)  # of variance, so net of degrees of freedom
  p <- min(1, comparisons * anova(narrow, wide)$`Pr(>F)`[2])
  list(status = grade(share >= 0.05, share >= 0.02, p), p = p, measures = list(share = share),
       predictor = predictor)
}

linearity <- function(fit, data) {
  # Each numeric predictor on the scale on which it first enters the model.
  frame <- model.frame(fit)[-1]
  frame <- frame[sapply(frame, is.numeric) & names(frame) != "(weights)"]
  names(frame) <- sapply(names(frame), function(label) all.vars(str2lang(label))[1])
  frame <- frame[!duplicated(names(frame))]
  looks <- lapply(names(frame), function(name) curve(fit, frame[[name]], ncol(frame), name))
  with_second_looks(curve(fit, tied_fitted(fit)), looks)
}

levene <- function(sizes, group, comparisons, predictor) {
  kept <- ave(sizes, group, FUN = length) >= max(20, 0.02 * length(sizes))
  sizes <- sizes[kept]
  group <- factor(group[kept])
  if (nlevels(group) < 2) return(UNKNOWN)
  spread <- sqrt(tapply(sizes^2, group, mean))
  ratio <- max(spread) / min(spread)
  p <- min(1, comparisons * anova(lm(sizes ~ group))$`Pr(>F)`[1])
  list(status = grade(ratio >= 2, FALSE, p), p = p, measures = list(ratio = ratio), predictor = predictor)
}

variance <- function(fit, data) {
  usable <- !leverage_is_one(fit)
  fitted <- tied_fitted(fit)[usable]
  if (length(unique(fitted)) == 1) return(UNKNOWN)
  e <- scaled_residuals(fit)[usable]
  sizes <- abs(rstandard(fit))[usable]
  ratio <- sd(e[fitted >= quantile(fitted, 0.8)]) / sd(e[fitted <= quantile(fitted, 0.2)])
  p <- cor.test(sizes, rank(fitted))$p.value
  size <- max(ratio, 1 / ratio)
  main <- list(status = grade(size >= 2, size >= 1.5, p), p = p, measures = list(ratio = ratio))
  # With a single slope, the predictor's fifths are those of the fitted values.
  predictors <- if (fit$rank > 2) predictor_names(fit)
  comparisons <- 1 + length(predictors)
  looks <- lapply(predictors, function(name) {
    values <- data[[name]][usable]
    levene(sizes, if (is_category(fit, name)) values else fifth_of(values), comparisons, name)
  })
  with_second_looks(main, c(list(levene(sizes, fifth_of(fitted), comparisons, NULL)), looks))
}

normality <- function(fit) {
  shape <- residual_summary(fit)[c("skewness", "excess_kurtosis")]
  skew <- abs(shape$skewness)
  kurtosis <- shape$excess_kurtosis
  p <- if (nobs(fit) <= 5000) shapiro.test(scaled_residuals(fit))$p.value else
    pchisq(nobs(fit) * (skew^2 / 6 + kurtosis^2 / 24), 2, lower.tail = FALSE)
  list(status = grade(skew >= 1 || kurtosis >= 3, skew >= 0.5 || abs(kurtosis) >= 1, p), p = p, measures = shape)
}

# Every row is judged. The verdict is that of the worst, and of those the most influential.
worst_row <- function(fit) {
  D <- cooks.distance(fit)
  t <- abs(rstudent(fit))
  p <- pmin(1, nobs(fit) * 2 * pt(-t, fit$df.residual - 1))
  severity <- ifelse(p < 0.01 & (D >= 1 | D >= 0.1 & t >= 10), 2, D >= 1 | D >= 0.1 & p < 0.05)
  row <- order(-severity, -D)[1]
  outlier <- if (severity[row] > 0) row else which.max(t)  # with no row at fault, the largest of each
  list(row = row, verdict = list(
    status = c("ok", "mild", "violated")[1 + severity[row]], p = p[[outlier]],
    measures = list(cooks_distance = D[[row]], studentised_residual = t[[outlier]])
  ))
}

influence <- function(fit) {
  pinned <- sum(leverage_is_one(fit))
  if (pinned) list(status = "violated", measures = list(rows = pinned)) else worst_row(fit)$verdict
}

independence <- function(fit, data, by) {
  if (is.null(by)) return(UNKNOWN)
  r <- acf(scaled_residuals(fit)[order(data[[by]])], lag.max = 1, plot = FALSE)$acf[2]
  p <- 2 * pnorm(-abs(r) * sqrt(nobs(fit)))
  list(status = grade(abs(r) >= 0.3, abs(r) >= 0.15, p), p = p, measures = list(autocorrelation = r))
}

# ---- leaving rows out -------------------------------------------------------

without_row <- function(fit) {
  if (any(leverage_is_one(fit)) || influence(fit)$status == "ok") return(NULL)
  kept <- -worst_row(fit)$row
  y <- model.response(model.frame(fit))
  as.list(coef(lm.wfit(model.matrix(fit)[kept, , drop = FALSE], y[kept], fit_weights(fit)[kept])))
}

coverage <- function(fit, level) {
  usable <- !leverage_is_one(fit)
  y <- model.response(model.frame(fit))
  w <- fit_weights(fit)
  h <- hatvalues(fit)
  quantile_t <- qt((1 + level) / 2, fit$df.residual - 1)
  # Each row's error and margin in the fit without it.
  error <- (residuals(fit) / (1 - h))[usable]
  margin <- (quantile_t * lm.influence(fit)$sigma / sqrt(w * (1 - h)))[usable]
  missed <- abs(error) > margin
  by_fifth <- unname(split(missed, factor(fifth_of(tied_fitted(fit))[usable], 1:5)))
  filled <- Filter(length, by_fifth)
  fails <- function(missed, times) {
    p <- binom.test(sum(missed), length(missed), 1 - level, alternative = "greater")$p.value
    mean(missed) >= times * (1 - level) && p * (1 + length(filled)) < 0.01
  }
  lower <- fitted(fit) - quantile_t * sigma(fit) * sqrt((1 + h) / w)
  list(
    level = level, overall = mean(!missed), above = mean(error > margin), below = mean(error < -margin),
    fifths = lapply(by_fifth, function(each) list(n = length(each), coverage = if (length(each)) mean(!each))),
    passed = !fails(missed, 1.5) && !any(sapply(filled, fails, 2)),
    negative_lower = if (!response_is_log(fit) && all(y > 0)) mean(lower < 0) else 0
  )
}

# ---- the models -------------------------------------------------------------

judge_model <- function(spec) {
  model <- fit_model(spec)
  fit <- model$fit
  list(
    data = spec$data, subset = spec$subset, formula = spec$formula, weights = spec$weights, order = spec$order,
    verdicts = list(
      linearity = linearity(fit, model$data), variance = variance(fit, model$data), normality = normality(fit),
      influence = influence(fit), independence = independence(fit, model$data, spec$order)
    ),
    without_row = without_row(fit),
    coverage = coverage(fit, 0.95), band_coverage = coverage(fit, 0.90)
  )
}

case <- function(data, formula, order = NULL, ...) c(model(data, formula, list(), ...), list(order = order))

# These reach the rules that the models of reference.R do not.
CASES <- list(
  mild_dependence = case("diamonds", "table ~ carat", order = "z", subset = "carat > 2.2"),
  strong_dependence = case("diamonds", "table ~ carat", order = "depth", subset = "carat > 2.2"),
  curve_in_one_predictor = case("diamonds", "log(price) ~ clarity + depth", subset = "carat > 2.2"),
  spread_by_level = case("diamonds", "depth ~ carat + cut", subset = "carat > 2"),
  influential_but_no_outlier = case("mtcars", "mpg ~ hp"),
  mild_outlier = case("mtcars", "qsec ~ hp + wt"),
  gross_outlier = case("diamonds", "carat ~ price + cut", subset = "carat > 2")
)

if (sys.nframe() == 0) write_reference(lapply(c(MODELS, CASES), judge_model), "verdicts.json")
