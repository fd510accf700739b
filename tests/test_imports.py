from graphlib import TopologicalSorter

import grimp

PACKAGES = ["mifs", "mifs_api", "mifs_worker", "mifs_migrations", "mifs_cli"]


def test_there_is_no_import_circle():
    """Imports for type checkers, and those inside functions, count too."""
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    order = list(TopologicalSorter(imports).static_order())  # Its CycleError names the circle.

    assert order.index("mifs.base.errors") < order.index("mifs.local")
