from ._go import go_from_tables as go_from_tables
from ._go import read_go as read_go
