# Logistic and Poisson models, R's own terms, adjusted means and inverse prediction.
#
#   Rscript families.R          (run in this folder; writes families.json)

library(splines)
library(emmeans)

read <- function(name) read.csv(file.path("data", paste0(name, ".csv")), stringsAsFactors = TRUE, na.strings = "")
exact <- glm.control(epsilon = 1e-14, maxit = 100)

model <- function(name, formula, family = "gaussian", weights = NULL, groups = NULL) {
  data <- read(name)
  data$.w <- if (is.null(weights)) 1 else eval(parse(text = weights), data)
  f <- as.formula(formula)
  linear <- family == "gaussian"
  fit <- if (linear) lm(f, data, weights = .w) else suppressWarnings(glm(f, family, data, .w, control = exact))
  # A second fit from the first one's estimates has its errors at the maximum itself.
  if (!linear) fit <- suppressWarnings(glm(f, family, data, .w, start = coef(fit), control = exact))
  used <- as.integer(names(fitted(fit)))
  rows <- used[c(1, 5, 9)]
  # On three rows alone, R would work out mean() and cut() anew.
  new <- lapply(suppressWarnings(predict(fit, data, se.fit = TRUE))[1:2], function(values) values[rows])
  table <- coef(summary(fit))
  found <- list(
    data = name, formula = formula, family = family, weights = weights, rows = rows,
    terms = I(rownames(table)), estimate = I(table[, 1]), se = I(table[, 2]), p = I(table[, 4]),
    aic = AIC(fit), link = new$fit, link_se = new$se.fit,
    leverage = hatvalues(fit)[c(1, 5, 9)], cooks = cooks.distance(fit)[c(1, 5, 9)], studentised = rstudent(fit)[c(1, 5, 9)]
  )
  if (!linear) {
    found <- c(found, list(
      deviance = deviance(fit), null_deviance = fit$null.deviance,
      dispersion = sum(residuals(fit, "pearson")^2) / fit$df.residual,
      hc3 = I(sqrt(diag(sandwich::vcovHC(fit, "HC3")))),
      sequential = I(suppressWarnings(anova(fit))$Deviance[-1]),
      type2 = I(suppressWarnings(car::Anova(fit))[["LR Chisq"]])
    ))
  }
  if (!is.null(groups)) {
    grid <- suppressMessages(emmeans(fit, as.formula(paste("~", groups)), data = data[used, ]))
    gaps <- summary(pairs(grid, reverse = TRUE))
    # emmeans lists reversed pairs by their second member.
    k <- nrow(summary(grid))
    order <- order(unlist(lapply(2:k, function(j) seq_len(j - 1))))
    found$groups <- list(
      name = groups, means = summary(grid)$emmean, mean_se = summary(grid)$SE,
      estimate = I(gaps$estimate[order]), se = I(gaps$SE[order]), p = I(gaps$p.value[order]),
      q = uniroot(function(q) ptukey(q, k, gaps$df[1]) - 0.95, c(1, 20), tol = 1e-12)$root / sqrt(2)
    )
  }
  found
}

birthwt <- read("birthwt")
smoking <- glm(low ~ lwt + smoke, binomial, birthwt, control = exact)
risk <- function(...) mean(predict(smoking, transform(birthwt, ...), type = "response"))
breaks <- lapply(c(breaks ~ wool, breaks ~ wool * tension), glm, poisson, read("warpbreaks"), control = exact)
cars <- read("mtcars")
line <- lm(dist ~ speed, read("cars"))
limit <- function(end) {
  uniroot(function(x) predict(line, data.frame(speed = x), interval = "prediction")[, end] - 50, c(0, 40), tol = 1e-12)$root
}

jsonlite::write_json(list(
  models = list(
    model("birthwt", "low ~ lwt + smoke + factor(race)", "binomial", groups = "race"),
    model("birthwt", "low ~ age * smoke + ns(lwt, df = 3)", "binomial"),
    model("birthwt", "I(bwt > 3000) ~ log(lwt) + ht", "binomial"),
    model("tooth_growth", "supp ~ len + dose", "binomial"),
    model("esoph", "cbind(ncases, ncontrols) ~ agegp + alcgp", "binomial", groups = "agegp"),
    model("esoph", "I(ncases/(ncases + ncontrols)) ~ agegp", "binomial", "ncases + ncontrols"),
    model("warpbreaks", "breaks ~ wool * tension", "poisson", groups = "wool:tension"),
    model("insurance", "Claims ~ factor(District) + Age + offset(log(Holders))", "poisson"),
    model("airquality", "Ozone ~ poly(Temp, 3) + sqrt(Wind)", "poisson"),
    model("airquality", "Ozone ~ ns(Temp, 4) + ns(Solar.R, knots = c(100, 200))"),
    model("airquality", "log1p(Ozone) ~ scale(Temp) * I(Wind - mean(Wind)) + pmin(Solar.R, 200) + pmax(Day - 15, 0)"),
    model("airquality", "Temp ~ sin(2 * pi * Day/31) + cos(2 * pi * Day/31) + poly(Wind, 2, raw = TRUE)"),
    model("airquality", "Ozone ~ cut(Temp, 3) + cut(Wind, c(0, 8, 12, Inf), right = FALSE)"),
    model("airquality", "Ozone ~ factor(Month, levels = c(9, 5, 6, 7, 8)) + Wind + offset(Temp)"),
    model("mtcars", 'mpg ~ factor(am, labels = c("auto", "manual")) * poly(wt, 2)'),
    model("mtcars", "mpg ~ ns(carb, 3)"),
    model("mtcars", "mpg ~ factor(cyl) + log(wt) + am", groups = "cyl"),
    model("mtcars", "log(mpg) ~ factor(cyl) * factor(am) + hp", groups = "cyl"),
    model("chick_weight", "weight ~ factor(Diet)/Time"),
    model("orthodont", "distance ~ age + Sex/Subject"),
    model("warpbreaks", "breaks ~ wool + tension %in% wool")
  ),
  risk = c(risk(smoke = 1) - risk(smoke = 0), risk(lwt = lwt + 1) - risk()),
  nested = c(anova(breaks[[1]], breaks[[2]], test = "Chisq")[2, c(4, 5)], suppressWarnings(anova(breaks[[1]], breaks[[2]],
    test = "F", dispersion = sum(residuals(breaks[[2]], "pearson")^2) / 48
  ))[2, "F"]),
  parallel = anova(lm(mpg ~ wt + factor(cyl), cars), lm(mpg ~ wt * factor(cyl), cars))[2, "Pr(>F)"],
  inverse = c((50 - coef(line)[[1]]) / coef(line)[[2]], limit("upr"), limit("lwr"))
), "families.json", digits = NA, auto_unbox = TRUE, null = "null", pretty = TRUE)
