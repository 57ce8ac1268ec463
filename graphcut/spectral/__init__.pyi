from .accuracy import ROUGH as ROUGH
from .accuracy import THREE_DIGITS as THREE_DIGITS
from .accuracy import choose_accuracy as choose_accuracy
from .solver import node_masses as node_masses
from .solver import smallest_eigenpairs as smallest_eigenpairs
