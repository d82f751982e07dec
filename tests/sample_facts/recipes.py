"""For the sample plant: adopted recipes."""


def add(graph):
    pass
