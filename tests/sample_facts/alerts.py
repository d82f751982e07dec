"""For the sample plant: what watching a folder records."""


def add(graph):
    pass
