"""Finds the causal order inside a step, where the plant description leaves it open.

Each parameter in turn is moved to the place where the order scores best, until none moves (BOSS;
Andrews and others, 2023). Then each link is tried the other way round, to leave local optima. The
doubt of a link is how nearly as well it would score turned round.
"""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, takewhile

import numpy as np

from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.link_costs import FAR
from lotcause.inference.order_scores import OrderScores
from lotcause.inference.regression import logistic

_MOST_SWEEPS = 4
_MOST_FITS = 9000  # bounds the search where everything is tied to everything
_SAME_CORRELATION = 0.93
_ALL_BUT_EQUAL = 0.995
_CLEAR_DIRECTION = 30.0  # log likelihood; about five faults' worth
# Log likelihoods overstate, the more for each fault that both ends of a link share.
_TEMPER, _TEMPER_PER_FAULT = 2.0, 0.3
_WORTH_KEEPING = 0.01


@dataclass(frozen=True)
class Order:
    rows: list[int]
    twins: list[tuple[int, int]]
    """Pairs that move as one, with nothing to show which leads."""
    doubts: list[tuple[int, int, float]]
    """A parent, its child, and the chance that it is the other way round."""


def causal_order(values: Floats, penalty: Floats, precedes: Mask, is_late: Mask) -> Order:
    """`penalty[a, b]` is the prior cost of a link from a to b, and `precedes[a, b]` must hold.

    Where the data leaves a choice, those that are `is_late` go last, and the calmer go first: what
    only answers a fault is mostly wilder than the fault.
    """
    scores = OrderScores(values, penalty)
    wildness = (np.minimum(scores.values**2, 900) * scores.far).sum(axis=1)
    priority = list(zip(is_late.tolist(), wildness.tolist(), strict=True))
    search = _Search(scores, _sorted(precedes, priority), precedes)
    search.settle(search.order)
    budget = scores.parents.cache_info().misses + _MOST_FITS
    for _ in range(_MOST_SWEEPS):
        links = [(parent, node) for node in search.order for parent in search.parents(node)]
        affordable = takewhile(lambda _: scores.parents.cache_info().misses < budget, links)
        if not sum(search.turn(*link) for link in affordable):
            break
    leads = search.leads()
    linked, twins, doubts = precedes.copy(), [], []
    for (parent, child), lead in leads.items():
        linked[parent, child] = True
        shared = int((scores.far[parent] & scores.far[child]).sum())
        doubt = float(logistic(np.array(-lead / (_TEMPER + _TEMPER_PER_FAULT * shared))))
        is_open = penalty[parent, child] == penalty[child, parent]
        if is_open and _are_twins(scores.values[[parent, child]], lead):
            twins.append((parent, child))
        elif doubt > _WORTH_KEEPING and (
            is_open or not _reads_back(scores.values[[parent, child]])
        ):
            doubts.append((parent, child, round(doubt, 3)))
    # A child can pass one twin at no cost, since the other takes its place: no link turns round.
    doubts = [own for own in doubts if not any(own[0] in pair for pair in twins)]
    order = _sorted(linked, priority)
    return Order(order, sorted(twins, key=lambda pair: order.index(pair[1])), doubts)


class _Search:
    """Sets of rows are bit masks."""

    def __init__(self, scores: OrderScores, order: list[int], precedes: Mask) -> None:
        self._scores, self._cost = scores, cache(scores.cost)
        self._neighbours = [_mask(own.tolist()) for own in scores.neighbours]
        self._after, self._first = (
            [_mask(np.flatnonzero(row).tolist()) for row in own] for own in (precedes, precedes.T)
        )
        self._near = [
            np.union1d(own, np.flatnonzero(precedes[node] | precedes[:, node])).tolist()
            for node, own in enumerate(scores.neighbours)
        ]
        self._arrange(order)

    def settle(self, nodes: Iterable[int]) -> None:
        """Moves each to its best place, and then the neighbours of those that moved."""
        waiting = dict.fromkeys(nodes)
        while waiting:
            del waiting[node := next(iter(waiting))]
            near, costs, now = self._places(node)
            if costs[best := costs.index(min(costs))] < costs[now] - 1e-6:
                order, is_later = [other for other in self.order if other != node], best > now
                order.insert(order.index(near[best - is_later]) + is_later, node)
                self._arrange(order)
                waiting |= dict.fromkeys(near)

    def turn(self, parent: int, child: int) -> bool:
        """Tries the child and its forebears ahead of the parent. Keeps that if it settles lower."""
        order, total, start = self.order, self.total(), self._place[parent]
        between, ahead = order[start + 1 : self._place[child] + 1], 1 << child
        for node in reversed(between):
            if ahead >> node & 1:
                ahead |= _mask(self.parents(node)) | self._first[node]
        moved = [node for node in between if ahead >> node & 1]
        if not moved or self._after[parent] & ahead:
            return False
        rest = [node for node in order[start:] if node not in moved]
        self._arrange([*order[:start], *moved, *rest])
        around = (other for node in (parent, *moved) for other in self._near[node])
        self.settle([other for other in around if other not in (parent, child)])
        if self.total() < total - 1e-6:
            self.settle([parent, child])
            return True
        self._arrange(order)
        return False

    def total(self) -> float:
        return sum(self._cost(node, self._before(node)) for node in self.order)

    def parents(self, node: int) -> list[int]:
        places = self._scores.parents(node, self._before(node))
        return self._scores.neighbours[node][list(places)].tolist()

    def leads(self) -> dict[tuple[int, int], float]:
        """For each link, how much better it scores than with either end moved past the other."""
        turned = {}
        for node in self.order:
            near, costs, now = self._places(node)
            for at, other in enumerate(near):
                turned[node, other] = (
                    min(costs[: at + 1] if at < now else costs[at + 1 :]) - costs[now]
                )
        links = ((parent, node) for node in self.order for parent in self.parents(node))
        return {link: min(turned[link], turned[link[::-1]]) for link in links}

    def _arrange(self, order: list[int]) -> None:
        self.order, self._place = order, np.argsort(order).tolist()
        self._prefix = list(accumulate((1 << node for node in order), initial=0))

    def _before(self, node: int) -> int:
        return self._neighbours[node] & self._prefix[self._place[node]]

    def _places(self, node: int) -> tuple[list[int], list[float], int]:
        """Those that it may pass, in order; the cost with each count of them before it; its own."""
        cost, own, near = (
            self._cost,
            1 << node,
            sorted(self._near[node], key=self._place.__getitem__),
        )
        costs, before, passed = [cost(node, 0)], 0, 0.0
        for other in near:
            if self._neighbours[node] >> other & 1:
                theirs, before = self._before(other), before | 1 << other
                passed += cost(other, theirs & ~own) - cost(other, theirs | own)
            costs.append(cost(node, before) + passed)
        for at, other in enumerate(near):
            if self._first[node] >> other & 1:
                costs[: at + 1] = [math.inf] * (at + 1)
            elif self._after[node] >> other & 1:
                costs[at + 1 :] = [math.inf] * (len(near) - at)
        return near, costs, sum(self._place[other] < self._place[node] for other in near)


def _mask(nodes: Iterable[int]) -> int:
    return sum(1 << node for node in nodes)


def _sorted(precedes: Mask, priority: list[tuple[bool, float]]) -> list[int]:
    """Kahn's topological sort, with the least `priority` first among those that are free."""
    waiting, order = precedes.sum(axis=0), []
    free = sorted((priority[node], node) for node in np.flatnonzero(waiting == 0).tolist())
    while free:
        order.append(node := heapq.heappop(free)[1])
        waiting -= precedes[node]
        for other in np.flatnonzero(precedes[node] & (waiting == 0)).tolist():
            heapq.heappush(free, (priority[other], other))
    return order + np.flatnonzero(waiting).tolist()  # demands that go round in a circle come last


def _reads_back(pair: Floats) -> bool:
    """Whether a reading only measures a setting."""
    return bool(abs(np.corrcoef(pair)[0, 1]) > _ALL_BUT_EQUAL)


def _are_twins(pair: Floats, lead: float) -> bool:
    correlation = abs(float(np.corrcoef(pair)[0, 1]))
    if correlation < _SAME_CORRELATION or lead == np.inf:
        return False
    residuals = pair[1] - np.polyval(np.polyfit(pair[0], pair[1], 1), pair[0])
    lone = np.count_nonzero(np.abs(residuals) > FAR * max(float(residuals.std()), 1e-3))
    # Between near copies, rounding and the shape of the noise sway the likelihood at will.
    is_unclear = correlation > _ALL_BUT_EQUAL or lead < _CLEAR_DIRECTION
    return bool(lone < 2 + len(residuals) / 2000) and is_unclear
