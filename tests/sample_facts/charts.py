"""For the sample plant: frozen control limits."""


def add(graph):
    pass
