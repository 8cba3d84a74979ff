import algstat_widgets as aw
from algstat_widgets.course.chapter19 import example_files

MONKS = aw.io.read_network(example_files() / "monks.csv", directed=False)

ANSWERS = {
    "19.1": (
        [
            aw.io.read_table(";a;b;Total\ndrug;12;5;17\nplacebo;7;21;28"),
            aw.io.read_table(";placebo;drug\nbetter;7;12\nworse;21;5"),
        ],
        {
            ((12, 5, 17), (7, 21, 28)): "counts 90 people",
            ((12, 21), (7, 5)): "cells are not",
            ((5, 12), (21, 7)): "cells are not",
            ((21, 5), (7, 12)): "cells are not",
        },
    ),
    "19.2": (["4"], {1: "third row"}),
    "19.3": ([aw.io.read_samples("bin,n\n0-10,2\n10-20,4\n20-30,4").mean()], {15: "middle bin"}),
    "19.4": ([MONKS.number_of_edges()], {88: "number of arrows"}),
    "19.5": (["No", False, "no."], {"yes": "to be expected", True: "to be expected"}),
}
