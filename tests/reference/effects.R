# The estimates that lead a report, from emmeans, lm and glm.
#
#   Rscript effects.R          (run in this folder; writes effects.json)

library(emmeans)
library(jsonlite)

read <- function(name) read.csv(file.path("data", paste0(name, ".csv")), stringsAsFactors = TRUE)
# Each contrast's estimate, lower limit and upper limit.
rows <- function(contrasts, adjust = "none") {
  table <- as.data.frame(confint(contrasts, adjust = adjust))
  unname(as.matrix(table[, ncol(table) - c(4, 1, 0)]))
}
wald <- function(fit, term, interval = confint) unname(cbind(coef(fit)[term], interval(fit, term)))

cars <- read("mtcars")
breaks <- read("warpbreaks")
births <- read("birthwt")

slopes <- emtrends(lm(mpg ~ wt * factor(am), cars), "am", var = "wt")
cells <- emmeans(lm(log(mpg) ~ factor(am) * factor(vs), cars), c("am", "vs"))
looms <- emmeans(lm(breaks ~ wool * tension, breaks), c("wool", "tension"))
gaps <- rows(contrast(emmeans(lm(mpg ~ factor(carb) + wt, cars), "carb"), "pairwise"), "tukey")
widest <- gaps[which.max(abs(gaps[, 1])), ]
centred <- transform(cars, wt = wt - mean(wt), qsec = qsec - mean(qsec))

write_json(list(
  groups = rows(contrast(emmeans(lm(mpg ~ wt + factor(cyl), cars), "cyl"), "trt.vs.ctrl")),
  range = t(if (widest[1] < 0) -widest[c(1, 3, 2)] else widest),
  slopes = rbind(rows(slopes), rows(contrast(slopes, "revpairwise"))),
  two_by_two = expm1(rbind(
    rows(contrast(cells, interaction = "revpairwise")), rows(contrast(cells, "revpairwise", by = "vs"))
  )),
  in_each_group = rows(contrast(looms, "revpairwise", by = "tension")),
  interaction = rows(contrast(looms, interaction = "trt.vs.ctrl")),
  averaged = wald(lm(mpg ~ am * (wt + qsec), centred), "am"),
  ratio = expm1(log(1.1) * wald(lm(log(mpg) ~ log(hp / wt) + log(disp / wt), cars), "log(hp/wt)")),
  odds = exp(wald(glm(low ~ smoke + lwt, binomial, births), "smoke", confint.default))
), "effects.json", digits = NA, pretty = TRUE)
