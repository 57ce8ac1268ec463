from .files import check_output as check_output
from .files import written_whole as written_whole
from .writing import output_format as output_format
from .writing import write_graph as write_graph
from .writing import write_labels as write_labels
from .writing import write_table as write_table
