#' Plot a co-clustering, or the choice of experiments
#'
#' These use base graphics, and need no Python.
#'
#' @param x A result of [cocluster()] or [select_experiments()].
#' @param type `"curves"` shows each cluster's genes in grey, under its mean curve and 95% band, in each
#'   experiment. `"tree"` is the tree of the genes, with the chosen cut. `"posterior"` is the log posterior of
#'   each cut.
#' @param clusters The clusters whose curves are drawn. Left out, the six largest.
#' @inheritParams bioclust-methods
#' @return `x`, invisibly.
#' @examplesIf bioclust_available()
#' files <- write_examples(tempfile(), n_genes = 100)
#' fit <- cocluster(files[c("heat", "cold")], seed = 1)
#' plot(fit)
#' plot(fit, "tree")
#' @export
plot.bioclust_cocluster <- function(x, type = c("curves", "tree", "posterior"), clusters = NULL, group = NULL,
                                    ...) {
  group <- one_of(group, x$groups$group, "group")
  chosen <- x$groups$n_clusters[x$groups$group == group]
  switch(match.arg(type),
    curves = plot_curves(x, group, if (is.null(clusters)) seq_len(min(chosen, 6L)) else clusters),
    tree = plot_tree(stats::as.hclust(x, group), chosen, group),
    posterior = {
      path <- x$log_posterior[x$log_posterior$group == group, ]
      plot(
        path$n_clusters, path$log_posterior,
        type = "l", log = "x", main = group, xlab = "Clusters", ylab = "Log posterior"
      )
      graphics::abline(v = chosen, col = accent, lty = 2L)
    }
  )
  invisible(x)
}

#' @rdname plot.bioclust_cocluster
#' @export
plot.bioclust_selection <- function(x, ...) {
  scores <- rev(utils::head(stats::setNames(x$scores["mean", ], colnames(x$scores)), 15L))
  graphics::dotchart(scores, pch = 19L, xlab = "Mean log predictive density (higher is better)")
  invisible(x)
}

accent <- "#0072B2"

plot_curves <- function(fit, group, clusters) {
  curves <- fit$curves[fit$curves$group == group, ]
  if (!length(clusters) || !all(clusters %in% curves$cluster)) {
    refuse("`clusters` must be numbers from 1 to ", max(curves$cluster), ".")
  }
  labels <- fit$clusters[[if (nrow(fit$groups) > 1L) paste0("cluster_", group) else "cluster"]]
  experiments <- unique(curves$experiment)
  old <- graphics::par(
    mfrow = c(length(clusters), length(experiments)), mar = c(1.8, 3.4, 0.3, 0.5), oma = c(1.5, 0, 1.5, 0),
    mgp = c(2.2, 0.6, 0), las = 1L, cex = 0.66
  )
  on.exit(graphics::par(old))
  for (cluster in clusters) {
    genes <- fit$profiles[fit$clusters$id[labels %in% cluster], , drop = FALSE]
    own <- curves[curves$cluster == cluster, ]
    limits <- range(genes[, fit$points$experiment %in% experiments], own$lower, own$upper, finite = TRUE)
    for (experiment in experiments) {
      columns <- fit$points$experiment == experiment
      title <- if (experiment == experiments[[1L]]) sprintf("%s (n = %d)", cluster, nrow(genes)) else ""
      curve <- own[own$experiment == experiment, ]
      plot(range(curve$time), limits, type = "n", xlab = "", ylab = title)
      # One path, broken by NA after each gene.
      paths <- rbind(t(genes[, columns, drop = FALSE]), NA)
      graphics::lines(rep(c(fit$points$time[columns], NA), nrow(genes)), c(paths), col = "grey75")
      band <- grDevices::adjustcolor(accent, 0.3)
      graphics::polygon(c(curve$time, rev(curve$time)), c(curve$lower, rev(curve$upper)), col = band, border = NA)
      graphics::lines(curve$time, curve$mean, col = accent, lwd = 2)
      if (cluster == clusters[[1L]]) graphics::mtext(experiment, line = 0.3, cex = 0.8)
    }
  }
  graphics::mtext("Time", side = 1L, line = 0.2, outer = TRUE, cex = 0.8)
}

plot_tree <- function(tree, chosen, title) {
  genes <- length(tree$labels)
  if (genes < 3L) {
    refuse("A tree needs three genes to be drawn.")
  }
  # Ranks crowd the last merges together, so the axis is the logarithm of the number of clusters.
  tree$height <- log(genes / (genes - tree$height))
  plot(tree, labels = FALSE, hang = -1, axes = FALSE, main = title, sub = "", xlab = "", ylab = "Clusters")
  ticks <- c(outer(c(1, 2, 5), 10^(0:5)))
  graphics::axis(2L, log(genes / ticks[ticks <= genes]), count(ticks[ticks <= genes]), las = 1L)
  graphics::abline(h = log(genes / (chosen - 0.5)), col = accent, lty = 2L)
}

#' Plot an MDI result
#'
#' These use base graphics. Only `"similarity"` needs Python.
#'
#' @param x A result of [mdi()].
#' @param type `"clusters"` shows each item's label in each dataset, where fused clusters share a colour and
#'   white is unmeasured. `"fusion"` is the probability of fusion of the same items, in the same order.
#'   `"similarity"` is a dataset's posterior similarity matrix, for up to 1,000 items spread evenly over its
#'   clusters. `"trace"` is each chain's number of clusters and log likelihood.
#' @param dataset The dataset, for `"similarity"`.
#' @param ... Ignored.
#' @return `x`, invisibly.
#' @examplesIf bioclust_available()
#' files <- write_examples(tempfile(), n_genes = 100)
#' fit <- mdi(files[c("binding", "protein")], seed = 1)
#' plot(fit)
#' plot(fit, "similarity", dataset = "protein")
#' @export
plot.bioclust_mdi <- function(x, type = c("clusters", "fusion", "similarity", "trace"), dataset = NULL, ...) {
  labels <- x$clusters[c("consensus", x$datasets$dataset)]
  sorted <- do.call(order, unname(labels))
  switch(match.arg(type),
    clusters = plot_labels(labels[sorted, ]),
    fusion = plot_fusion(x$fused, x$clusters$id[sorted]),
    similarity = plot_similarity(x, one_of(dataset, x$datasets$dataset, "dataset")),
    trace = plot_traces(x$traces)
  )
  invisible(x)
}

shades <- function() {
  grDevices::colorRampPalette(c("#E3EDF7", accent, "#00305F"))(50L)
}

# A strip for each column of a matrix, the first on top.
plot_strips <- function(cells, colours, limits, title) {
  width <- max(graphics::strwidth(colnames(cells), "inches")) + 0.3
  old <- graphics::par(mai = c(0.6, min(width, graphics::par("fin")[[1L]] / 2), 0.6, 0.2))
  on.exit(graphics::par(old))
  strips <- seq_len(ncol(cells))
  graphics::image(
    0:nrow(cells), c(0L, strips), cells[, rev(strips), drop = FALSE],
    col = colours, zlim = limits, axes = FALSE, main = title, xlab = "", ylab = ""
  )
  graphics::abline(h = strips, col = "white", lwd = 2)
  graphics::axis(2L, strips - 0.5, rev(colnames(cells)), las = 1L, tick = FALSE, line = -0.5)
  graphics::mtext(paste(count(nrow(cells)), "items, by consensus cluster"), side = 1L, line = 1)
  graphics::box()
}

plot_labels <- function(labels) {
  numbers <- do.call(cbind, lapply(labels, function(each) as.integer(as.character(each))))
  hues <- seq_len(max(numbers, na.rm = TRUE))
  # The consensus has numbers of its own, so it alternates between two greys.
  numbers[, "consensus"] <- length(hues) + 1L + numbers[, "consensus"] %% 2L
  colours <- c(grDevices::hcl(hues * 137.5, 65, rep_len(c(55, 78), length(hues))), "grey65", "grey35")
  plot_strips(numbers, colours, c(0.5, length(colours) + 0.5), "Clusters")
}

plot_fusion <- function(fused, ids) {
  if (!nrow(fused)) {
    refuse("Fusion needs two datasets or more, and this result has one.")
  }
  subsets <- split(fused, factor(fused$datasets, unique(fused$datasets)))
  cells <- vapply(subsets, function(rows) rows$probability[match(ids, rows$id)], numeric(length(ids)))
  plot_strips(cells, shades(), c(0, 1), "Probability of fusion (darkest is 1)")
}

plot_similarity <- function(fit, dataset) {
  ids <- fit$clusters$id[order(fit$clusters[[dataset]], na.last = NA)]
  ids <- ids[round(seq(1L, length(ids), length.out = min(length(ids), 1000L)))]
  edges <- 0:length(ids)
  graphics::image(
    edges, edges, similarity(fit, dataset, ids)[, rev(ids), drop = FALSE],
    col = shades(), zlim = c(0, 1), axes = FALSE, asp = 1, main = dataset, ylab = "",
    xlab = "Probability of sharing a cluster (darkest is 1)"
  )
  graphics::rect(0, 0, length(ids), length(ids))
}

plot_traces <- function(traces) {
  titles <- c(clusters = "Clusters", log_likelihood = "Log likelihood")
  datasets <- unique(traces$datasets[traces$quantity == "clusters"])
  old <- graphics::par(mfrow = c(min(length(datasets), 6L), 2L), mar = c(3, 3.2, 1.5, 0.8), mgp = c(2, 0.6, 0))
  on.exit(graphics::par(old))
  for (dataset in datasets) {
    for (quantity in names(titles)) {
      rows <- traces[traces$quantity == quantity & traces$datasets == dataset, ]
      chains <- do.call(cbind, split(rows$value, rows$chain))
      graphics::matplot(
        unique(rows$sweep), chains,
        type = "l", lty = 1L, col = grDevices::hcl.colors(ncol(chains), "Dark 3", alpha = 0.6),
        main = dataset, xlab = "Sweep", ylab = titles[[quantity]]
      )
    }
  }
}
