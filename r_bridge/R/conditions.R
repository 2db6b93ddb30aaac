#' Find genes, or samples, that behave alike across several datasets
#'
#' [cocluster()] clusters time courses from several experiments, and [mdi()] integrates datasets of different
#' types. [bhi()], [goto()] and [enrichment()] hold the clusters against the Gene Ontology. Start with
#' [install_bioclust()] and `vignette("bioclust")`.
#'
#' @section Conditions:
#' * `bioclust_message`: what was read, chosen and found. [suppressMessages()] silences it, and the progress bar.
#' * `bioclust_warning`: there is a result, to be read with care; for one, the chains have not converged.
#' * `bioclust_input_error`: the input cannot be used, and the message says what to do.
#' * `bioclust_python_error`: anything else that failed in Python. Its `traceback` has Python's.
#'
#' Both errors also have the class `bioclust_error`.
#' @keywords internal
"_PACKAGE"

condition <- function(classes, message, ...) {
  structure(list(message = message, call = NULL, ...), class = c(classes, "condition"))
}

refuse <- function(...) {
  stop(condition(c("bioclust_input_error", "bioclust_error", "error"), paste0(...)))
}

say <- function(text) {
  message(condition(c("bioclust_message", "message"), text))
}

# Call a function of bioclust_r/calls.py. Messages arrive as it runs; warnings and errors once it has returned.
python_call <- function(.function, ...) {
  arguments <- list(...)
  outcome <- bridge()$call(.function, arguments, say, interactive())
  for (text in outcome$warnings) {
    warning(condition(c("bioclust_warning", "warning"), text))
  }
  error <- outcome$error
  if (!is.null(error$traceback)) {
    classes <- c("bioclust_python_error", "bioclust_error", "error")
    stop(condition(classes, error$message, traceback = error$traceback))
  }
  if (!is.null(error)) {
    refuse(error$message)
  }
  from_python(outcome$value)
}

is_string <- function(x) {
  is.character(x) && length(x) == 1L && !is.na(x) && is.null(dim(x))
}

require_package <- function(name) {
  if (!requireNamespace(name, quietly = TRUE)) {
    refuse("This needs the package ", name, ". Install it with BiocManager::install(\"", name, "\").")
  }
}
