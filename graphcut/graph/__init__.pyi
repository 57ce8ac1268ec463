from .graph import KIND_KEYS as KIND_KEYS
from .graph import SIDE as SIDE
from .graph import Graph as Graph
from .graph import Listing as Listing
