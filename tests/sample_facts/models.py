"""For the sample plant: quality models that were kept."""


def add(graph):
    pass
