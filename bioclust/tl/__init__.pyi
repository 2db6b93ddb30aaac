from ._cocluster import cocluster as cocluster
from ._fuse import fuse as fuse
from ._mdi import mdi as mdi
from ._select import select_experiments as select_experiments
