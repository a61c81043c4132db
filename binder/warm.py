"""Open every example and every choice in the dashboards, which compiles the kernels that they use."""

from widgets import DimensionDashboard, FlowDashboard, GraphDashboard


def visit(dashboard, *menus):
    for menu in menus:
        for index in [*range(1, len(menu.options)), 0]:
            menu.index = index
            print(dashboard.estimator)  # raises if the view failed


graph, dimension, flow = GraphDashboard(), DimensionDashboard(), FlowDashboard()
visit(graph, graph.method)
graph.view.value = "map"
visit(graph, graph.source.menu)
visit(dimension, dimension.source.menu, dimension.method)
visit(flow, flow.source.menu, flow.start, flow.topology, flow.color)
flow.alignment.value, flow.directions.value, flow.band.value = 0.01, True, True
print(flow.estimator)
