"""The data models that a dataset can have in MDI."""

from bioclust.options.option import Option

MODELS = ("gp", "spline", "gaussian", "mvn", "categorical", "bag_of_words")
CURVE_MODELS = ("gp", "spline")
WIDE = 20  # Real-valued data with more features than this is wide.

MODEL = Option(
    "models",
    str,
    None,
    "The data model of each dataset. Left out, it follows from the data and is logged.",
    choices=MODELS,
    per_dataset=True,
    cli_name="model",
)
