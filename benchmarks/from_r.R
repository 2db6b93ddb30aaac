# The cost of a call from R against the same call in Python, in one process, taking turns.
#
#   Rscript benchmarks/from_r.R [REPEATS] [SCALE]
#
# The R package must be installed. Each side starts from its own tables in memory, and ends with its result.
# SCALE shrinks the data. With BIOCLUST_DATA set, MDI and the scores run on yeast551 and go2012.

library(bioclust)
given <- as.numeric(commandArgs(trailingOnly = TRUE))
repeats <- if (length(given) > 0L) given[[1L]] else 5
scale <- if (length(given) > 1L) given[[2L]] else 1

simulated <- write_examples(tempfile(), n_genes = 2400 * scale)
real <- Sys.getenv("BIOCLUST_DATA")
if (nzchar(real)) {
  names <- c("expression", "chip", "ppi")
  datasets <- stats::setNames(file.path(real, "yeast551", paste0(names, ".csv")), names)
  ontology <- file.path(real, "go2012", c("gene_ontology.1_2.obo.gz", "gene_association.sgd.gz"))
} else {
  smaller <- write_examples(tempfile(), n_genes = 550 * scale)
  datasets <- smaller[c("expression", "binding", "protein")]
  ontology <- unname(smaller[c("obo", "annotations")])
}
read <- function(path) {
  separator <- if (endsWith(path, ".csv")) "," else "\t"
  as.matrix(utils::read.delim(path, sep = separator, row.names = 1L, check.names = FALSE))
}
courses <- lapply(simulated[c("heat", "cold", "salt")], read)
tables <- lapply(datasets, read)
sweeps <- max(round(2000 * scale), 10)

python <- reticulate::import_main()
python$paths <- list(courses = as.list(simulated[names(courses)]), tables = as.list(datasets))
python$ontology <- ontology
python$sweeps <- sweeps
reticulate::py_run_string("
import logging, warnings
import pandas as pd
import bioclust as bc

logging.getLogger('bioclust').setLevel(logging.ERROR)
warnings.simplefilter('ignore')
courses, tables = (
    {name: pd.read_csv(path, sep=None, engine='python', index_col=0) for name, path in paths[kind].items()}
    for kind in ('courses', 'tables')
)
")

# Each call's R form, and its Python form. Later ones use the results of earlier ones.
calls <- list(
  cocluster = list(
    quote(cocluster(courses, seed = 1)),
    "adata = bc.io.read_timecourses(courses); bc.tl.cocluster(adata, rng=1); bc.get.clusters(adata)"
  ),
  select_experiments = list(
    quote(select_experiments(courses, folds = 2, seed = 1)),
    "bc.tl.select_experiments(bc.io.read_timecourses(courses), folds=2, rng=1)"
  ),
  mdi = list(
    quote(fit <- mdi(tables, sweeps = sweeps, seed = 1)),
    "mdata = bc.io.read_datasets(tables); bc.tl.mdi(mdata, sweeps=sweeps, rng=1); bc.get.clusters(mdata)"
  ),
  fuse = list(quote(fuse(fit, threshold = 0.7)), "bc.tl.fuse(mdata, threshold=0.7); bc.get.fused(mdata)"),
  read_go = list(quote(go <- read_go(ontology[[1L]], ontology[[2L]])), "go = bc.io.read_go(*ontology)"),
  bhi = list(quote(bhi(fit, go, seed = 1)), "bc.metrics.bhi(mdata, go, rng=1)"),
  goto = list(quote(goto(fit, go, seed = 1)), "bc.metrics.goto(mdata, go, rng=1)"),
  enrichment = list(quote(enrichment(fit, go)), "bc.metrics.enrichment(mdata, go)")
)

seconds <- function(code) system.time(code)[["elapsed"]]
cat(sprintf("%-20s %9s %9s %6s\n", "call", "R (s)", "Python", "ratio"))
for (name in names(calls)) {
  both <- function() {
    c(
      seconds(suppressWarnings(eval(calls[[name]][[1L]], globalenv()))),
      seconds(reticulate::py_run_string(calls[[name]][[2L]]))
    )
  }
  both() # compiles
  times <- apply(replicate(repeats, both()), 1L, stats::median)
  cat(sprintf("%-20s %9.3f %9.3f %6.2f\n", name, times[[1L]], times[[2L]], times[[1L]] / times[[2L]]))
}
