# Writes descriptive.json: R's tests, summaries and plots of data that have no model. Run from this folder.
options(width = 80)
read <- function(name) read.csv(file.path("data", name))
shown <- function(x) sub(" +$", "", capture.output(print(x)))

# The file, the call in R, and the same call in a template.
tests <- list(
  c("tooth_growth.csv", "t.test(len ~ supp)", "t_test(d.len, d.supp)"),
  c("tooth_growth.csv", "t.test(len ~ supp, var.equal = TRUE, alternative = 'greater', conf.level = 0.9)",
    "t.test(d.len, d.supp, var.equal=TRUE, alternative='greater', conf.level=0.9)"),
  c("tooth_growth.csv", "t.test(len[dose == 2], len[dose == 0.5], mu = 12.5)", "t_test(d.len[d.dose == 2], d.len[d.dose == 0.5], mu=12.5)"),
  c("airquality.csv", "t.test(Ozone, mu = 50, alternative = 'less')", "t_test(d.Ozone, mu=50, alternative='l')"),
  c("airquality.csv", "t.test(Temp)", "t_test(d.Temp)"),
  c("airquality.csv", "t.test(Ozone, Solar.R, paired = TRUE, conf.level = 0.99)", "t_test(d.Ozone, d['Solar.R'], paired=TRUE, conf_level=0.99)"),
  c("airquality.csv", "t.test(Ozone, Wind)", "t_test(d.Ozone, d.Wind)"),
  c("airquality.csv", "t.test(Wind ~ Ozone > 40)", "t_test(d.Wind, d.Ozone > 40)"),
  c("mtcars.csv", "t.test(mpg ~ am)", "t_test(d.mpg, d.am)"),
  c("mtcars.csv", "t.test(gear, cyl)", "t_test(d.gear, y=d.cyl)"),
  c("birthwt.csv", "t.test(bwt ~ smoke, mu = -100)", "t_test(d.bwt, d.smoke, mu=-100)"),
  c("mtcars.csv", "cor.test(mpg, wt)", "cor_test(d.mpg, d.wt)"),
  c("mtcars.csv", "cor.test(qsec, drat, alternative = 'greater', conf.level = 0.9)", "cor.test(d.qsec, d.drat, alternative='greater', conf.level=0.9)"),
  c("airquality.csv", "cor.test(Ozone, Solar.R, alternative = 'less')", "cor_test(d.Ozone, d['Solar.R'], alternative='less')"),
  c("mtcars.csv", "local({x <- c(1, 2, 4); y <- c(2, 1, 5); cor.test(x, y)})", "cor_test([1, 2, 4], c(2, 1, 5))"),
  c("birthwt.csv", "prop.test(74, 189)", "prop_test(d.smoke == 1)"),
  c("birthwt.csv", "prop.test(7, 20, 0.2, alternative = 'greater', correct = FALSE)", "prop_test(7, 20, 0.2, alternative='greater', correct=FALSE)"),
  c("birthwt.csv", "prop.test(0, 12, p = 0.3, conf.level = 0.9)", "prop_test(0, 12, p=0.3, conf.level=0.9)"),
  c("birthwt.csv", "prop.test(12, 12, p = 0.7, alternative = 'less')", "prop_test(12, 12, p=0.7, alternative='less')"),
  c("birthwt.csv", "prop.test(6, 20, p = 0.31)", "prop_test(6, 20, p=0.31)"),
  c("birthwt.csv", "prop.test(10, 20)", "prop_test(10, 20)"),
  c("birthwt.csv", "prop.test(c(29, 30), c(115, 74))", "prop_test(d.low == 1, d.smoke)"),
  c("birthwt.csv", "prop.test(c(15, 25), c(50, 60), alternative = 'less', correct = FALSE)", "prop_test(c(15, 25), [50, 60], alternative='less', correct=FALSE)"),
  c("birthwt.csv", "prop.test(c(5, 0), c(5, 4))", "prop_test([5, 0], [5, 4])"),
  c("birthwt.csv", "prop.test(c(5, 6), c(10, 11))", "prop_test([5, 6], [10, 11])"),
  c("birthwt.csv", "prop.test(c(23, 11, 25), c(96, 26, 67))", "prop_test(d.low == 1, d.race)"),
  c("birthwt.csv", "binom.test(12, 189, 0.1)", "binom_test(d.ht == 1, p=0.1)"),
  c("birthwt.csv", "binom.test(6820, 9250, 0.75, alternative = 'less', conf.level = 0.99)", "binom.test(6820, 9250, 0.75, alternative='less', conf.level=0.99)"),
  c("birthwt.csv", "binom.test(123456, 987654, 0.125)", "binom_test(123456, 987654, 0.125)"),
  c("birthwt.csv", "chisq.test(low, smoke)", "chisq_test(d.low, d.smoke)"),
  c("birthwt.csv", "chisq.test(low, smoke, correct = FALSE)", "chisq.test(d.low, d.smoke, correct=FALSE)"),
  c("birthwt.csv", "chisq.test(ht, smoke)", "chisq_test(d.ht, d.smoke)"),
  c("birthwt.csv", "chisq.test(race, low)", "chisq_test(d.race, d.low)"),
  c("airquality.csv", "chisq.test(Month, Ozone > 30)", "chisq_test(d.Month, d.Ozone > 30)"),
  c("mtcars.csv", "local({x <- rbind(c(12, 5, 9), c(7, 9, 2)); chisq.test(x)})", "chisq_test([[12, 5, 9], [7, 9, 2]])"),
  c("mtcars.csv", "local({x <- c(315, 108, 101, 32); chisq.test(x, p = c(9, 3, 3, 1) / 16)})", "chisq_test(c(315, 108, 101, 32), p=c(9, 3, 3, 1) / 16)"),
  c("mtcars.csv", "chisq.test(table(mpg > 20))", "chisq_test(d.mpg > 20)"),
  c("tooth_growth.csv", "chisq.test(table(supp), p = c(0.3, 0.7))", "chisq_test(d.supp, p={'VC': 0.7, 'OJ': 0.3})")
)
tested <- lapply(tests, function(case) {
  test <- suppressWarnings(eval(str2lang(case[2]), read(case[1])))
  # What a continuity correction leaves of a small gap is rounding noise, which fitsheet gives as 0.
  test$statistic[abs(test$statistic) < 1e-20] <- 0
  numbers <- c(statistic = unname(test$statistic), p = test$p.value, lower = test$conf.int[1], upper = test$conf.int[2])
  if (identical(names(test$parameter), "df")) numbers["df"] <- test$parameter
  list(file = case[1], call = case[3], printout = shown(test), numbers = as.list(numbers[is.finite(numbers)]))
})

air <- read("airquality.csv")
by_month <- function(summary) unname(sapply(c(split(air$Ozone, air$Month), list(air$Ozone)), summary))
births <- read("birthwt.csv")
columns <- list(
  c("airquality.csv", "Ozone"), c("airquality.csv", "Wind"), c("airquality.csv", "Month"), c("birthwt.csv", "bwt"),
  c("birthwt.csv", "lwt"), c("birthwt.csv", "low"), c("mtcars.csv", "drat"), c("mtcars.csv", "hp"), c("tooth_growth.csv", "len")
)
plotted <- lapply(columns, function(case) {
  x <- read(case[1])[[case[2]]]
  box <- boxplot.stats(x)
  list(
    file = case[1], column = case[2], box = box$stats, outliers = I(sort(unique(box$out))),
    histograms = lapply(list("Sturges", 5, 25), function(breaks) hist(x, breaks, plot = FALSE)[c("breaks", "counts")])
  )
})

jsonlite::write_json(
  list(
    tests = tested,
    ozone = list(
      n = by_month(length), missing = by_month(function(x) sum(is.na(x))),
      mean = by_month(function(x) mean(x, na.rm = TRUE)), sd = by_month(function(x) sd(x, na.rm = TRUE)),
      quartiles = t(by_month(function(x) quantile(x, c(0.5, 0.25, 0.75), na.rm = TRUE)))
    ),
    race_by_smoke = unclass(unname(addmargins(table(births$race, births$smoke)))),
    plots = plotted
  ),
  "descriptive.json", auto_unbox = TRUE, digits = NA, pretty = TRUE
)
