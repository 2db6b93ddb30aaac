"""Options of the report, and of the tables that describe clusters."""

from bioclust.options.option import Option

N_MARKERS = Option(
    "n_markers", int, 5, "Number of features listed as marking each cluster of each dataset.", low=1
)
REPORT = Option("report", bool, True, "Write report.html, and its figures as files in the folder figures.")
FIGURE_FORMAT = Option(
    "figure_format",
    str,
    "png",
    "The format of the figures' files. Text stays editable in pdf and svg.",
    choices=("png", "pdf", "svg"),
)

REPORTING = (REPORT, FIGURE_FORMAT)
