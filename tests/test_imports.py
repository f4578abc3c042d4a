from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_cycle():
    """Import-linter compares siblings, so it misses a cycle through a package's own `__init__.py`."""
    graph = grimp.build_graph("morula", cache_dir=None)
    TopologicalSorter({name: graph.find_modules_directly_imported_by(name) for name in graph.modules}).prepare()
