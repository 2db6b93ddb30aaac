from ._scores import bhi as bhi
from ._scores import goto as goto
