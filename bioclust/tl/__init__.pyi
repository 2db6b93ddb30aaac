from ._cocluster import cocluster as cocluster
from ._select import select_experiments as select_experiments
