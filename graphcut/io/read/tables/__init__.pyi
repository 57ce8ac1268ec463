from .reading import read_table as read_table
from .sources import Source as Source
from .sources import open_sources as open_sources
from .table import Table as Table
