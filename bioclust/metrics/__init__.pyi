from ._enrichment import enrichment as enrichment
from ._enrichment import unknown_function as unknown_function
from ._scores import bhi as bhi
from ._scores import goto as goto
from ._validate import Validation as Validation
from ._validate import coverage as coverage
from ._validate import validate as validate
