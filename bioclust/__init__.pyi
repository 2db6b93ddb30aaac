from . import datasets as datasets
from . import get as get
from . import io as io
from . import metrics as metrics
from . import pl as pl
from . import pp as pp
from . import report as report
from . import tl as tl
from .messages import BioclustWarning as BioclustWarning
from .messages import InputError as InputError

__version__: str
