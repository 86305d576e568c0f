"""End deferred work: choose what is computed together, what is stored, and how a write gets past its own reads.

See Note [Deferred work] in graph.pyx.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals

from engine._core.overlap cimport bounds_overlap, is_same_view, may_overlap
from engine._dispatch cimport profiling
from engine._fuse.frames cimport count_dead, current_mode, is_needed
from engine._fuse.graph cimport (
    ARRAY, ELEMENTWISE, IN_STRIPS, MAX_INPUTS, MAX_OPS, MAX_OUTPUTS, PENDING, ROWS, SCALAR, SELECTION, WAITING, WHOLE,
    abandon, alive_at, fill, finish, limits, memory_of, pending_node, product, shape_of, this_thread, walk,
)
from engine._fuse.launching cimport (
    Launch, Strips, call_once, count_stage, new_scratch, plan_launch, plan_strips, run_strips,
)

import numpy as np

from engine._core.registry import ops

cnp.import_array()

cdef enum:
    STORED_COST = 8  # of computing a node again, from which storing it is cheaper
    MAX_PENDING = 64  # buffers
    MAX_ORPHANS = 2

cdef object NO_DELAY = None, UNBOUNDED = -1


cdef int compute_one(Buffer buffer, str reason) except -1:
    return 0 if buffer.node is None else compute(buffer.window, [buffer], reason)


cdef int compute(Window window, list buffers, str reason) except -1:
    """Give lazy buffers their values. Those of one shape share a pass."""
    cdef Buffer first, other
    for buffer in reversed(buffers):  # the later ones store what they need of the earlier
        first, beside = buffer, []
        if first.node is None:
            continue
        if first.node.traits & IN_STRIPS:  # one sweep over the rows serves them all
            beside = [
                other for other in pending_in(window)
                if is_in_strips(other) and other.shape[0] == first.shape[0] and (other in buffers or is_summary(other))
            ]
            first = earlier_buffers(window, [pending_node(other, None) for other in beside], reason).pop()
        group = [first]
        for other in buffers if first.node.kind == ELEMENTWISE else ():
            if other.node is not None and other not in group and other.node.kind == ELEMENTWISE:
                if other.shape == first.shape and len(group) < MAX_OUTPUTS and fits([*group, other]):
                    group.append(other)
        run(window, group, [x for x in beside if x not in group and is_in_strips(x)], None, None, reason)
    return 0


cdef list pending_in(Window window):
    """Return the lazy buffers, the oldest first."""
    return alive_at(window.pending)


cdef bint is_summary(Buffer buffer) noexcept:
    """Return whether a lazy buffer is a small result of rows that the program holds."""
    return buffer.proxies and buffer.node.kind == ROWS and buffer.size * buffer.dtype.itemsize <= limits.strip_bytes


cdef bint is_in_strips(Buffer buffer) noexcept:
    return buffer.node is not None and buffer.node.traits & IN_STRIPS != 0


cdef bint fits(list buffers) except -1:
    calls, inputs = count_stage([(<Buffer>buffer).node for buffer in buffers])
    return calls <= 2 * MAX_OPS and inputs <= MAX_INPUTS


cdef bint is_worth_storing(Buffer buffer) except -1:
    """Count a use of a lazy buffer's contents, and return whether the uses so far cost more than storing them."""
    buffer.uses += 1
    return <long long>buffer.node.cost * buffer.uses >= STORED_COST


cdef int add_outputs(Window window, list stored, list roots, tuple shape) except -1:
    """Add to `stored` the buffers that a stage computes on its way, and that the program will read again."""
    cdef Node node
    cdef bint is_counted = False
    for node in reversed(walk(roots, False)):
        if node.owner == NULL or node.kind != ELEMENTWISE or len(stored) >= MAX_OUTPUTS - 1:
            continue
        if not (<Buffer>node.owner).proxies:  # another thread may be about to free it
            continue
        buffer = <Buffer>node.owner
        if buffer not in stored and node.shape == shape and is_worth_storing(buffer):
            is_counted = is_counted or not count_dead(window)
            if is_needed(buffer):
                stored.append(buffer)
    return 0


cdef list earlier_buffers(Window window, list roots, str reason):
    """Return the lazy buffers that the roots read, in an order in which they can be computed strip by strip."""
    cdef Node node
    for node in walk(roots, True):
        if node.kind == PENDING and node.source.node is not None and not node.source.node.traits & IN_STRIPS:
            compute_one(node.source, reason)
    return [*{node.source: None for node in walk(roots, True) if node.kind == PENDING}]


cdef Launch launch_for(Window window, Node node):
    if node.kind == ELEMENTWISE:
        return plan_launch(window, [node], None, node.shape)
    return plan_launch(window, [*node.inputs], node.value, (<Node>node.inputs[0]).shape)


cdef int run(Window window, list stored, list beside, cnp.ndarray target, Node source, str reason) except -1:
    """Compute buffers of one shape, and others `beside` them that have the same rows. Write `source` to `target`."""
    cdef Buffer buffer
    cdef Launch last
    cdef Node first = (<Buffer>stored[0]).node if source is None else source
    PyErr_CheckSignals()
    if first.kind == SELECTION:
        fill(stored[0], ops._getitem((<Node>first.inputs[0]).value, (<Node>first.inputs[1]).value))
        return finish(stored[0])
    roots = [source] * (source is not None) + [buffer.node for buffer in stored]
    waiting = [pending_node(buffer, None) for buffer in beside] + [x for x in roots if (<Node>x).traits & WAITING]
    earlier = earlier_buffers(window, waiting, reason) if waiting else []
    shape, wanted = first.shape if target is None else shape_of(target), stored
    if first.kind == ELEMENTWISE:
        add_outputs(window, stored, roots, shape)
        wanted, stored = stored, [buffer for buffer in stored if buffer.node is not None and buffer not in earlier]
        roots = [source] * (source is not None) + [buffer.node for buffer in stored]
        last = plan_launch(window, roots, None, shape)
    else:
        last = launch_for(window, first)
    launches = [launch_for(window, buffer.node) for buffer in earlier] + [last]
    if window.is_described:
        results = launch_all(window, launches, None, None, False, stored, reason)
        for buffer, result in zip(stored, results if len(stored) > 1 else [results]):
            fill(buffer, result)
            finish(buffer)
        return 0

    axis, delay, wraps = (0, NO_DELAY, False) if target is None else hazard_of(target, launches)
    cdef Py_ssize_t nbytes = widest_bytes(launches) if (earlier or delay is not NO_DELAY) and delay != UNBOUNDED else 0
    cdef Strips strips = plan_strips(axis, shape[axis] if shape else 1, nbytes, delay or 1, len(earlier) > 0)
    if earlier:
        count_dead(window)
    finished = []
    for buffer, launch in zip(earlier, launches):
        is_large = buffer.size * buffer.dtype.itemsize > limits.strip_bytes and strips.rows < strips.length
        if is_large and buffer.array is None and not is_needed(buffer) and buffer not in wanted + beside:
            scratch = strips.scratch_by_buffer[buffer] = new_scratch(strips, None, buffer.shape, buffer.dtype)
            (<Launch>launch).outputs = [scratch]
        else:
            (<Launch>launch).outputs = [memory_of(buffer)]
            finished.append(buffer)
    last.outputs = [target] * (target is not None) + [memory_of(buffer) for buffer in stored]
    launch_all(window, launches, strips, None if delay is NO_DELAY else target, wraps, earlier + stored, reason)
    for buffer in finished + stored:
        if buffer.node is not None:
            finish(buffer)
    if strips.warning is not None:
        warning, strips.warning = strips.warning, None
        raise warning
    return 0


cdef Py_ssize_t widest_bytes(list launches) except -1:
    cdef Py_ssize_t widest = 0
    cdef Launch launch
    cdef Node node
    for launch in launches:
        for node in launch.entries:
            if node.kind != SCALAR and not node.traits & WHOLE:
                widest = max(widest, node.size * (<cnp.dtype>node.dtype).itemsize)
        for node in launch.leaves[1:] if launch.compiled is None else ():  # a gather's rows
            widest = max(widest, product(launch.shape + node.shape[1:]) * (<cnp.dtype>node.dtype).itemsize)
    return widest


cdef tuple hazard_of(cnp.ndarray target, list launches):
    """Return how far a write's reads reach into the other rows of its target: (axis, rows, whether they wrap).

    The rows are NO_DELAY if each element is read only for itself, and UNBOUNDED if all must be read first.
    """
    cdef Launch launch
    cdef Node node
    cdef cnp.ndarray array
    cdef int dim, axis = 0
    cdef Py_ssize_t reach, shift, rows = 0
    cdef bint wraps = False
    for dim in range(target.ndim if len(launches) == 1 else 0):
        axis = dim if target.shape[axis] == 1 or abs(target.strides[dim]) > abs(target.strides[axis]) else axis
    for launch in launches:
        for node in launch.leaves:
            if node.kind != ARRAY or not may_overlap(<cnp.ndarray>node.value, target):
                continue
            array = <cnp.ndarray>node.value
            if node.traits & WHOLE or array.ndim != target.ndim or not array.ndim:
                return 0, UNBOUNDED, False
            if node.shifts is None and is_same_view(array, target) and array.descr.itemsize == target.descr.itemsize:
                continue
            if array.strides[axis] != target.strides[axis] or array.shape[axis] != target.shape[axis]:
                return 0, UNBOUNDED, False
            reach = abs(array.data - target.data) + array.descr.itemsize + target.descr.itemsize
            for dim in range(target.ndim):
                if dim != axis:
                    reach += (array.shape[dim] - 1) * abs(array.strides[dim])
                    reach += (target.shape[dim] - 1) * abs(target.strides[dim])
            shift = 0 if node.shifts is None else node.shifts[axis]
            shift, wraps = min(shift, target.shape[axis] - shift), wraps or shift != 0
            rows = max(rows, reach // max(abs(target.strides[axis]), 1) + 1 + shift)
    return (axis, rows, wraps) if rows else (0, NO_DELAY, False)


cdef object launch_all(
    Window window, list launches, Strips strips, cnp.ndarray delayed, bint wraps, list buffers, str reason
):
    """Make the calls, under the errstate that they were recorded for. With no strips, return the one's results."""
    cdef profiling.Span span
    cdef bint is_profiled = profiling.is_on and not profiling.is_within_engine()
    if window.observer is not None:
        report(window, launches, strips, delayed is not None, buffers, reason)
    mode, errstate = current_mode(), None
    if mode != () and (window.is_mixed or mode is not window.mode):
        errstate = np.errstate(all="warn", under="ignore")
        errstate.__enter__()
    if is_profiled:
        profiling.begin(&span, True)
    this_thread().busy += 1
    try:
        return call_once(window, launches[0]) if strips is None else run_strips(strips, launches, delayed, wraps)
    finally:
        this_thread().busy -= 1
        if is_profiled:
            profiling.end(&span, f"{window.name}: {' + '.join([summary(launch) for launch in launches])}, {reason}")
        if errstate is not None:
            errstate.__exit__(None, None, None)


cdef str summary(Launch launch):
    count = 0 if launch.compiled is None else launch.compiled.ops
    parts = [f"{count} op{'s' * (count > 1)}"] * (count > 0)
    return " and ".join(parts + [launch.row_op.label] if launch.row_op is not None else parts)


cdef int report(Window window, list launches, Strips strips, bint is_delayed, list buffers, str reason) except -1:
    cdef Launch launch
    cdef Node node
    cdef Buffer buffer
    for buffer in buffers:
        buffer.label = buffer.label or window.observer.new_label()
    labels = [buffer.label for buffer in buffers]
    for number, launch in enumerate(launches, 1):
        names = {}
        for place, node in enumerate(launch.entries):
            label = "array" if node.source is None else node.source.label or "array"
            is_view = node.source is not None and node.shape != node.source.shape
            names[place] = repr(node.value) if node.kind == SCALAR else label + "[...]" * is_view
            names[place] = names[place] if node.shifts is None else f"roll({names[place]}, {node.shifts})"
        outputs = [labels.pop(0)] if number < len(launches) else labels
        outputs = ["target"] * (len(launch.outputs) > len(outputs)) + outputs
        rows = strips.rows if strips is not None and strips.rows < strips.length else 0
        window.observer.note_stage(
            launch.compiled, launch.row_op, launch.shape, names, outputs, rows,
            is_delayed and number == len(launches), reason if number == len(launches) else "",
        )
    return 0


cdef object reduce_now(Window window, Node source, row_op):
    """Return a reduction of a node that has no rolled input."""
    cdef Node node
    PyErr_CheckSignals()
    if source.traits & WAITING:
        compute(window, [node.source for node in walk([source], False) if node.kind == PENDING], "for a reduction")
    launches = [plan_launch(window, [source], row_op, source.shape)]
    return launch_all(window, launches, None, None, False, [], "for a reduction's result")


cdef list readers_of(Window window, cnp.ndarray array):
    """Return the lazy buffers whose contents read memory that may be the array's."""
    cdef Buffer buffer
    cdef Node node
    cdef list found = []
    for buffer in pending_in(window):
        for node in walk([buffer.node], True):
            if node.kind == ARRAY and cnp.PyArray_Check(node.value) and bounds_overlap(<cnp.ndarray>node.value, array):
                found.append(buffer)
                break
    return found


cdef int abandon_all(list buffers) except -1:
    for buffer in buffers:
        if (<Buffer>buffer).node is not None:
            abandon(<Buffer>buffer)
    return 0


cdef int settle_readers(Window window, cnp.ndarray array, str reason) except -1:
    """Compute what reads an array's memory and is still needed, so that the array may be written."""
    cdef list readers = readers_of(window, array) if window.pending else None
    if readers:
        count_dead(window)
        compute(window, [buffer for buffer in readers if is_needed(<Buffer>buffer)], reason)
        abandon_all(readers)
    return 0


cdef int write(Window window, cnp.ndarray target, Node source) except -1:
    """Write an elementwise node that no buffer owns into memory, in one pass with the readers that it holds."""
    cdef Buffer buffer
    cdef list readers = readers_of(window, target), inner = []
    if readers:
        count_dead(window)
        needed, nodes = [buffer for buffer in readers if is_needed(buffer)], walk([source], False)
        for buffer in needed:
            if buffer.node.kind == ELEMENTWISE and buffer.shape == shape_of(target) and len(inner) < MAX_OUTPUTS - 1:
                inner += [buffer] * (buffer.node in nodes)
        compute(window, [buffer for buffer in needed if buffer not in inner], "before a write to its input")
    try:
        run(window, [buffer for buffer in inner if buffer.node is not None], [], target, source, "for a write")
    except Warning:
        abandon_all(readers)
        raise
    return abandon_all(readers)


cdef int bound_window(Window window) except -1:
    """Compute what is waiting, if it is much, or if it keeps more memory alive than NumPy would."""
    cdef Buffer buffer
    cdef Node node
    if window.orphans <= MAX_ORPHANS and len(window.pending) <= MAX_PENDING or not window.pending:
        return 0
    is_full, due = len(window.pending) > MAX_PENDING, []
    for buffer in pending_in(window):
        sources = [node.source for node in walk([buffer.node], True) if node.kind == ARRAY and node.source is not None]
        if buffer.proxies and (is_full or any([(<Buffer>source).is_orphan for source in sources])):
            due.append(buffer)
    return compute(window, due, "as the window is full" if is_full else "to free its inputs")
