# Fits the declared comparisons again as mixed models, with people and texts as crossed random
# effects. Run `Rscript model.R`; it needs the package lme4, and reads trials.csv from its folder.
#
# Each comparison is a weighted sum of cell means, with the same cells and weights as the report's.
# A yes-or-no outcome gets a logistic model, so its estimate is in log odds and not in points.
# Intervals and p values are Wald's, and no p is corrected for the others.

library(lme4)

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script[1], fixed = TRUE)) else "."
trials <- read.csv(file.path(folder, "trials.csv"), colClasses = "character",
                   na.strings = character(0), check.names = FALSE, encoding = "UTF-8")

# The trials that have an `outcome`, and in each column of `where` one of the values beside it.
# A questionnaire's answer is repeated on each of a person's rows, so `once` keeps the first.
cell <- function(weight, outcome, where, once = FALSE) {
  keep <- trials[[outcome]] != ""
  for (rule in where) keep <- keep & trials[[rule[1]]] %in% rule[-1]
  rows <- trials[keep, ]
  if (once) rows <- rows[!duplicated(rows$participant), ]
  text <- if (once) rep("", nrow(rows)) else paste(rows$dataset, rows$text_id)
  data.frame(y = as.numeric(rows[[outcome]]), participant = rows$participant, text = text,
             weight = rep(weight, nrow(rows)))
}

# An intercept for each person and text that recurs. One that recurs in several cells also gets a
# deviation in each, so that an effect may vary from person to person, or from text to text.
random_terms <- function(data) {
  terms <- character(0)
  for (unit in c("participant", "text")) {
    alone <- length(unique(data[[unit]]))
    in_cells <- nrow(unique(data[c(unit, "cell")]))
    if (alone < 2 || alone == nrow(data)) next
    terms <- c(terms, sprintf("(1 | %s)", unit))
    if (alone < in_cells && in_cells < nrow(data)) terms <- c(terms, sprintf("(1 | %s:cell)", unit))
  }
  terms
}

fit <- function(data, binary) {
  terms <- random_terms(data)
  formula <- reformulate(c(if (nlevels(data$cell) > 1) "0 + cell" else "1", terms), "y")
  if (!length(terms)) return(glm(formula, if (binary) binomial else gaussian, data))
  if (!binary) return(lmer(formula, data))
  glmer(formula, data, binomial, control = glmerControl("nloptwrap", calc.derivs = FALSE))
}

compare <- function(name, binary, ...) {
  cells <- list(...)
  data <- do.call(rbind, cells)
  data$cell <- factor(rep(seq_along(cells), sapply(cells, nrow)))
  weights <- sapply(cells, function(part) part$weight[1])
  cat("\n", name, "\n", sep = "")
  # A cell that is all yes or all no has no finite log odds.
  if (binary && any(tapply(data$y, data$cell, mean) %in% 0:1)) {
    return(cat("  not fitted: every answer in one of its cells is the same\n"))
  }
  model <- tryCatch(fit(data, binary), error = function(error) error)
  if (inherits(model, "error")) return(cat("  not fitted:", conditionMessage(model), "\n"))
  estimate <- sum(weights * coef(summary(model))[, 1])
  se <- sqrt(as.numeric(weights %*% as.matrix(vcov(model)) %*% weights))
  cat("  ", deparse1(formula(model)), "\n", sep = "")
  cat(sprintf("  estimate %+.4f%s, 95%% interval %+.4f to %+.4f, p = %.3g, from %d answers\n",
              estimate, if (binary) " log odds" else "", estimate - qnorm(0.975) * se,
              estimate + qnorm(0.975) * se, 2 * pnorm(-abs(estimate / se)), nrow(data)))
  invisible(model)
}
