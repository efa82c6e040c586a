# Writes experiments.json, and the data of two experiments: what R gives for the ready-made questions on
# groups and on counts. Run from this folder, in a UTF-8 locale.
options(width = 200, useFancyQuotes = TRUE)
write.csv(PlantGrowth, "data/plant_growth.csv", row.names = FALSE, quote = FALSE)
write.csv(npk, "data/npk.csv", row.names = FALSE, quote = FALSE)
read <- function(name) read.csv(file.path("data", name))
shown <- function(x) sub(" +$", "", capture.output(print(x)))
model <- function(case) c(list(formula = case[[2]]), case[setdiff(names(case), c("", "term", "at", "levels"))])
fitted_by <- function(name, case, d, formula = case[[2]], family = case$family) {
  options <- c(formula = formula, family = family, data = "d", subset = case$where, weights = case$weights)
  eval(str2lang(sprintf("%s(%s)", name, paste(names(options), "=", options, collapse = ", "))))
}
# A file does not say in which order its levels stand, so each case does.
levels_of <- function(d) lapply(Filter(is.character, d), function(column) sort(unique(column), method = "radix"))
in_order <- function(d) replace(d, names(levels_of(d)), Map(factor, d[names(levels_of(d))], levels_of(d)))

tukey <- lapply(list(
  list("plant_growth.csv", "weight ~ group"),
  list("plant_growth.csv", "log(weight) ~ group", where = "weight > 4.2", level = 0.9),
  list("warpbreaks.csv", "breaks ~ wool * tension"),
  list("warpbreaks.csv", "breaks ~ wool * tension", where = "breaks < 50", term = "wool:tension"),
  list("mtcars.csv", "mpg ~ factor(cyl)"),
  list("npk.csv", "yield ~ factor(block) + factor(N) + factor(K)")
), function(case) {
  d <- read(case[[1]])
  fit <- fitted_by("aov", case, in_order(d))
  which <- if (is.null(case$term)) labels(terms(fit)) else case$term
  printed <- TukeyHSD(fit, which, conf.level = if (is.null(case$level)) 0.95 else case$level)
  list(file = case[[1]], levels = levels_of(d), model = model(case), term = case$term, printed = shown(printed))
})

groups <- lapply(list(
  list("plant_growth.csv", "weight ~ group", term = "group"),
  list("mtcars.csv", "mpg ~ factor(cyl)", term = "cyl"),
  list("warpbreaks.csv", "breaks ~ wool * tension", term = c("wool", "tension")),
  list("mtcars.csv", "mpg ~ factor(cyl) + factor(am)", term = "cyl"),
  list("mtcars.csv", "mpg ~ factor(cyl) * factor(am)", term = c("cyl", "am")),
  list("mtcars.csv", "mpg ~ wt + factor(cyl)", term = "cyl")
), function(case) {
  d <- read(case[[1]])
  fit <- lm(as.formula(case[[2]]), in_order(d))
  table <- car::Anova(fit)
  means <- emmeans::emmeans(fit, case$term, data = in_order(d))
  first <- confint(pairs(means, reverse = TRUE))[1, ]
  list(
    file = case[[1]], levels = levels_of(d), model = model(case),
    anova = unname(cbind(table$Df, table$`Sum Sq` / table$Df, table$`F value`, table$`Pr(>F)`)),
    tukey = with(first, c(qtukey(0.95, nrow(summary(means)), df), estimate, upper.CL - estimate, lower.CL, upper.CL))
  )
})

converged <- function(fit, d) `$<-`(update(fit, data = d, control = list(epsilon = 1e-14)), "call", fit$call)
counts <- lapply(list(
  list("mtcars.csv", "am ~ wt", family = "binomial", term = "wt", at = list(wt = 3)),
  list("birthwt.csv", "low ~ factor(race) + lwt + smoke", family = "binomial", term = "factor(race)2", at = list(race = 2, lwt = 120, smoke = 1)),
  list("warpbreaks.csv", "wool ~ breaks", family = "binomial", term = "breaks", at = list(breaks = 40)),
  list("esoph.csv", "cbind(ncases, ncontrols) ~ agegp + alcgp", family = "binomial", term = "agegp35-44", at = list(agegp = "55-64", alcgp = "b40")),
  list("warpbreaks.csv", "breaks ~ wool * tension", family = "poisson", term = "woolB", at = list(wool = "B", tension = "M")),
  list("mtcars.csv", "carb ~ hp", family = "poisson", weights = "gear", term = "hp", at = list(hp = 150)),
  list("insurance.csv", "Claims ~ factor(District) + Age + offset(log(Holders))", family = "poisson", term = "factor(District)2", at = list(District = 2, Age = "25-29", Holders = 200))
), function(case) {
  d <- read(case[[1]])
  fit <- converged(fitted_by("glm", case, in_order(d)), in_order(d))
  table <- anova(fit)
  list(
    file = case[[1]], levels = levels_of(d), model = model(case), term = case$term, at = case$at, printed = shown(table),
    ratio = unname(exp(c(coef(fit)[case$term], confint.default(fit)[case$term, ]))),
    prediction = unname(c(predict(fit, data.frame(case$at)), predict(fit, data.frame(case$at), type = "response"))),
    test = unname(unlist(table[nrow(table), c("Df", "Deviance", "Pr(>Chi)")]))
  )
})

nested <- lapply(list(
  list("birthwt.csv", c("low ~ lwt", "low ~ lwt + factor(race)", "low ~ lwt + factor(race) + factor(smoke) + factor(ht) + age + I(age^2)"), family = "binomial"),
  list("insurance.csv", c("Claims ~ Age + offset(log(Holders))", "Claims ~ Age + factor(District) + offset(log(Holders))"), family = "poisson"),
  list("warpbreaks.csv", c("breaks ~ 1", "breaks ~ tension"), family = "poisson")
), function(case) {
  d <- read(case[[1]])
  table <- do.call(anova, lapply(case[[2]], function(formula) converged(fitted_by("glm", case, d, formula), d)))
  list(
    file = case[[1]], formulas = case[[2]], family = case$family, printed = shown(table),
    test = unname(unlist(table[2, c("Deviance", "Df")]))
  )
})

d <- read("mtcars.csv")
fit <- converged(glm(formula = drat ~ wt, family = quasipoisson, data = d), d)
margin <- qt(0.975, fit$df.residual) * coef(summary(fit))["wt", 2]
quasi <- list(printed = shown(summary(fit)), ratio = unname(exp(coef(fit)["wt"] + c(0, -margin, margin))))

jsonlite::write_json(
  list(tukey = tukey, groups = groups, counts = counts, nested = nested, quasi = quasi), "experiments.json",
  auto_unbox = TRUE, digits = NA, pretty = TRUE, null = "null", na = "null"
)
