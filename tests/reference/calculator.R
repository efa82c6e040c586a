# Writes calculator.json: R's quantiles, binomial probabilities and studentised ranges. Run from this folder.
x <- read.csv("data/mtcars.csv")$mpg
y <- c(7, 1, 15, 4, 4, 22, 9, 12, 3, 30)
gaps <- c(5, NA, 1, 8, 3)
calls <- c(
  "quantile(x, 0.25)", "quantile(x, probs = 0.9)", "quantile(x)", "quantile(x, c(0.1, 0.5))",
  "quantile(gaps, 0.3, na.rm = TRUE)", "IQR(x)", "IQR(y, type = 6)", "IQR(gaps, na.rm = TRUE)",
  sprintf("quantile(%s, c(0, 0.05, 0.1, 0.25, 0.3, 0.45, 0.5, 0.7, 0.75, 0.99, 1), type = %d)", rep(c("x", "y"), each = 9), 1:9),
  "choose(10, 3)", "choose(4, 7)", "choose(52, 26)", "choose(2000, 40)",
  "dbinom(3, 10, 0.3)", "dbinom(x = 0, size = 5, prob = 0)", "dbinom(11, 10, 0.3)", "dbinom(c(1, 2), 4, 0.5)",
  "dbinom(5000, 10000, 0.5)", "pbinom(3, 10, 0.3)", "pbinom(2.5, 10, 0.3)", "pbinom(-1, 10, 0.3)",
  "pbinom(q = 90, size = 100, prob = 0.2, lower.tail = FALSE)", "pbinom(0.29 * 100, 100, 0.3)",
  "qbinom(0.9, 20, 0.4)", "qbinom(0.1, 20, 0.4, lower.tail = FALSE)", "qbinom(0.5, 3, 0.5)",
  "qbinom(pbinom(4, 12, 0.3), 12, 0.3)", "qbinom(pbinom(7, 9, 0.6, lower.tail = FALSE), 9, 0.6, lower.tail = FALSE)",
  "qtukey(0.95, 3, 27)", "qtukey(0.99, nmeans = 6, df = 10)", "qtukey(0.1, 2, 5, lower.tail = FALSE)",
  "qtukey(0.95, 20, 120)", "ptukey(3.5, 3, 27)", "ptukey(q = 4.2, nmeans = 5, df = 40, lower.tail = FALSE)", "ptukey(0, 3, 9)"
)
values <- sapply(calls, function(text) unname(eval(str2lang(text))), simplify = FALSE)
jsonlite::write_json(list(x = x, y = y, values = values), "calculator.json", digits = NA, pretty = TRUE)
