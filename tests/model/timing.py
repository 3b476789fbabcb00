"""Work that waits for other work, played to its end. Times are microseconds."""

import dataclasses


@dataclasses.dataclass(eq=False, slots=True)
class Work:
    """It starts when all of `after` has ended: tuples of (work, lag, the fault that needs it)."""

    length: float
    after: list
    rank: int = -1
    name: str = ""
    excess: dict = dataclasses.field(default_factory=dict)  # of the length, by fault
    start: float = 0.0
    end: float = 0.0


def in_order(works):
    """Each after all that it waits for. Raises ValueError on a deadlock."""
    waiting = {work: len(work.after) for work in works}
    waiters = {work: [] for work in works}
    for work in works:
        for earlier, _, _ in work.after:
            waiters[earlier].append(work)
    order = [work for work in works if not work.after]
    for work in order:
        for later in waiters[work]:
            waiting[later] -= 1
            if not waiting[later]:
                order.append(later)
    if len(order) < len(works):
        raise ValueError("the job deadlocks")
    return order


def play(order, without=(), factor_of=None):
    """Sets every start and end, and returns the last end. `without` names faults to leave out."""
    last = 0.0
    for work in order:
        start, length = 0.0, work.length
        for earlier, lag, fault in work.after:
            if earlier.end + lag > start and fault not in without:
                start = earlier.end + lag
        if work.excess:
            length -= sum(work.excess.get(fault, 0) for fault in without)
        work.start, work.end = start, start + (length * factor_of(work) if factor_of else length)
        if work.end > last:
            last = work.end
    return last
