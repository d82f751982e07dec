"""For the sample plant: operator rules."""


def add(graph):
    pass
