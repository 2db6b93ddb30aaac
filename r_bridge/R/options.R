# The options among a function's arguments, ready for Python. Call it before making any other variable.
settings_of <- function(frame, except) {
  settings <- mget(setdiff(ls(frame), except), frame)
  samples <- settings[["samples"]]
  settings <- Map(send_setting, settings[names(settings) != "samples"], setdiff(names(settings), "samples"))
  if (exists("samples", frame, inherits = FALSE)) {
    settings["samples"] <- list(send_sheet(samples))
  }
  # A run that is resumed has its seed in the checkpoint.
  resumed <- isTRUE(settings[["resume"]]) && is_string(settings$checkpoint) && file.exists(settings$checkpoint)
  if ("seed" %in% names(settings) && is.null(settings$seed) && !resumed) {
    settings$seed <- sample.int(.Machine$integer.max, 1L)
  }
  settings
}

send_sheet <- function(samples) {
  if (is.null(samples)) {
    return(NULL)
  }
  if (is_string(samples)) {
    return(path.expand(samples))
  }
  if (!is_table(samples)) {
    refuse("`samples` must be a data frame, or the path of a sample sheet.")
  }
  send_annotation(samples, "samples")
}

# For roxygen2: the help of a function's options, from the tables in bioclust.options.
option_docs <- function(name) {
  options <- Filter(function(argument) !is.null(argument$help), python_call("arguments_of", name = name))
  paste("@param", names(options), vapply(options, `[[`, "", "help"))
}
