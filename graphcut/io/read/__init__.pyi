from .graphs import GraphLike as GraphLike
from .graphs import as_graph as as_graph
from .graphs import largest_component as largest_component
from .graphs import read_graph as read_graph
from .parts import known_labels as known_labels
from .parts import load_labels as load_labels
from .parts import read_labels as read_labels
