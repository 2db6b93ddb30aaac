# A missing Python is a failure, and never a reason to skip.
files <- write_examples(withr::local_tempdir(.local_envir = teardown_env()), n_genes = 90)
withr::local_pdf(NULL, .local_envir = teardown_env())

read_matrix <- function(path, ...) {
  as.matrix(utils::read.delim(path, row.names = 1L, check.names = FALSE, ...))
}
quietly <- function(code) {
  suppressMessages(suppressWarnings(code, classes = "bioclust_warning"))
}
short_mdi <- function(x, ..., sweeps = 200, seed = 1) {
  quietly(mdi(x, ..., sweeps = sweeps, seed = seed))
}
short_cocluster <- function(x, ..., seed = 1) {
  quietly(cocluster(x, ..., rounds = 2, seed = seed))
}
# Packages that were built for another version of R warn as they load.
need <- function(...) {
  for (name in c(...)) suppressWarnings(suppressPackageStartupMessages(loadNamespace(name)))
}
real_data <- function(...) {
  testthat::skip_if(!nzchar(Sys.getenv("BIOCLUST_DATA")), "BIOCLUST_DATA is not set")
  file.path(Sys.getenv("BIOCLUST_DATA"), ...)
}
same_partition <- function(a, b) {
  pairs <- nrow(unique(data.frame(a, b)))
  pairs == length(unique(a)) && pairs == length(unique(b))
}

# The Python API, with none of the package's conversions.
bc <- reticulate::import("bioclust", convert = FALSE)
python <- function(code, ...) {
  scope <- reticulate::r_to_py(list(...))
  preamble <- "import warnings, bioclust as bc, numpy as np, pandas as pd"
  lines <- c(preamble, "with warnings.catch_warnings(action='ignore'):", paste0("  ", code))
  builtins <- reticulate::import_builtins(convert = FALSE)
  reticulate::py_capture_output(builtins$exec(paste(lines, collapse = "\n"), scope))
  reticulate::py_get_item(scope, "result")
}
expect_same_table <- function(table, frame) {
  testthat::expect_identical(names(table), reticulate::py_to_r(frame$columns$tolist()))
  for (name in names(table)) {
    ours <- table[[name]]
    if (is.numeric(ours) || is.logical(ours)) {
      theirs <- as.double(reticulate::py_to_r(frame[name]$to_numpy("float64", na_value = NaN)))
      testthat::expect_identical(as.double(ours), replace(theirs, is.nan(theirs), NA), label = name)
    } else {
      theirs <- reticulate::py_to_r(frame[name]$astype("string")$fillna("<missing>")$tolist())
      testthat::expect_identical(ifelse(is.na(ours), "<missing>", as.character(ours)), theirs, label = name)
    }
  }
}

courses <- lapply(files[c("heat", "cold")], read_matrix)
tables <- lapply(files[c("expression", "binding", "protein")], read_matrix)
truth <- read_matrix(files[["truth"]])[, 1L]
go <- quietly(read_go(files[["obo"]], files[["annotations"]]))
coclustered <- short_cocluster(courses)
integrated <- short_mdi(tables)
