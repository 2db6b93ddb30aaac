# Time mdir and BHC beside bioclust, in one run. All three packages must be installed.
#
#   Rscript benchmarks/r_peers.R
#
# The data comes from the folder BIOCLUST_DATA.

read <- function(...) {
  path <- file.path(Sys.getenv("BIOCLUST_DATA"), ...)
  separator <- if (endsWith(path, ".csv")) "," else "\t"
  as.matrix(utils::read.delim(path, sep = separator, row.names = 1L, check.names = FALSE))
}
seconds <- function(call) system.time(suppressWarnings(suppressMessages(call)))[["elapsed"]]
report <- function(job, peer, theirs, ours) {
  cat(sprintf("%s: %s %.4g s, bioclust %.4g s, ratio %.0f\n", job, peer, theirs, ours, theirs / ours))
}

# A sweep of yeast551 on one core, with mdir's default of 50 components, as the difference of two lengths.
tables <- lapply(c(expression = "expression.csv", chip = "chip.csv", ppi = "ppi.csv"), \(f) read("yeast551", f))
tables$chip <- tables$chip[, colSums(tables$chip) > 0]
RcppParallel::setThreadOptions(numThreads = 1L)
theirs <- function(sweeps) {
  seconds(mdir::callMDI(unname(tables), sweeps, 5L, types = c("G", "C", "C"), K = rep(50L, 3L)))
}
ours <- function(sweeps) seconds(bioclust::mdi(tables, sweeps = sweeps, chains = 1L, jobs = 1L))
invisible(ours(10L))
report("a sweep of yeast551", "mdir", (theirs(60L) - theirs(10L)) / 50, (ours(3000L) - ours(1000L)) / 2000)

# One whole fit of 200 genes of a time course.
course <- stats::na.omit(read("gasch2000", "heat_shock.tsv.gz"))[1:200, ]
invisible(seconds(bioclust::cocluster(list(heat = course[1:20, ]))))
times <- as.numeric(colnames(course))
peer <- seconds(BHC::bhc(course, rownames(course), timePoints = times, dataType = "time-course"))
report("200 genes of a time course", "BHC", peer, seconds(bioclust::cocluster(list(heat = course))))
