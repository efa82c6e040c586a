# Writes printouts.json: what R prints for some models. Run from this folder.
options(width = 200, useFancyQuotes = TRUE)
read <- function(name) read.csv(if (file.exists(file.path("data", name))) file.path("data", name) else file.path("../../data", name))
cases <- list(
  list("birds.csv", "WingLength ~ Weight"),
  list("birds.csv", "WingLength ~ Weight + I(Weight^2)"),
  list("trees.csv", "log(Volume) ~ log(Girth) + log(Height)"),
  list("trees.csv", "Volume ~ Girth - 1"),
  list("trees.csv", "Height ~ 1"),
  list("trees.csv", "Volume ~ Girth", weights = "1/Girth"),
  list("penguins.csv", "mass ~ flipper * species"),
  list("penguins.csv", "I(mass/7654321) ~ bill + flipper", where = "bill > 40"),
  list("diamonds.csv", "price ~ carat + depth"),
  list("mtcars.csv", "mpg ~ wt + factor(cyl) + qsec"),
  list("mtcars.csv", "qsec ~ drat"),
  list("mtcars.csv", "1/mpg ~ poly(disp, 2) + hp"),
  list("airquality.csv", "Ozone ~ Wind + Temp"),
  list("mtcars.csv", "am ~ wt", family = "binomial"),
  list("mtcars.csv", "carb ~ hp", family = "poisson")
)
shown <- function(x) sub(" +$", "", capture.output(print(x)))
results <- lapply(cases, function(case) {
  d <- read(case[[1]])
  options <- c(formula = case[[2]], family = case$family, data = "d", subset = case$where, weights = case$weights)
  call <- sprintf("%s(%s)", if (is.null(case$family)) "lm" else "glm", paste(names(options), "=", options, collapse = ", "))
  fit <- eval(str2lang(call))
  if (!is.null(case$family)) fit <- `$<-`(update(fit, control = list(epsilon = 1e-14)), "call", fit$call)
  list(
    file = case[[1]], model = c(list(formula = case[[2]]), case[-(1:2)]), summary = shown(summary(fit)),
    anova = if (is.null(case$family)) shown(anova(fit)) else character()
  )
})
d <- read("mtcars.csv")
nested <- shown(anova(lm(mpg ~ wt, d), lm(mpg ~ wt + hp, d), lm(mpg ~ wt + hp + factor(cyl), d)))
calculator <- c(
  "pt(-2.1, 7)", "pt(2.1, 7, lower.tail = FALSE)", "qt(0.975, 12)", "qt(0.01, 5, lower.tail = FALSE)",
  "pf(4.2, 2, 17)", "qf(0.95, 3, 20)", "pf(900, 2, 40, lower.tail = FALSE)", "pnorm(1.3)", "pnorm(7, 5, 2)",
  "qnorm(0.9, mean = 10, sd = 3)", "pchisq(3.3, 2)", "qchisq(0.95, 4)", "qchisq(0.05, 4, lower.tail = FALSE)",
  "log(8, 2)", "log(3)", "exp(-1.5)", "sqrt(7)", "mean(x)", "sd(x)", "var(x)", "median(x)", "cor(x, y)",
  "cov(x, y)", "sum((x - mean(x)) * y)", "max(x) - min(y)", "mean(log(x / 2))", "length(x)", "abs(-2.5)"
)
birds <- read("birds.csv")
values <- sapply(calculator, function(text) eval(str2lang(text), list(x = birds$Weight, y = birds$WingLength)))
jsonlite::write_json(
  list(models = results, nested = nested, calculator = as.list(values)), "printouts.json",
  auto_unbox = TRUE, digits = NA, pretty = TRUE
)
