"""Compute the statistics of each channel for batch_norm, and the losses over classes, all in float64.

Sums over items are left per item, so they do not depend on the threads.
"""

from libc.math cimport isfinite, isnan, sqrt as scalar_sqrt
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT64
from engine._kernels.elementwise.losses.products cimport product_or_zero
from engine._kernels.nn._elements cimport (
    Extent, ceiling, index_below, move_block, one_copy, read_element, write_element
)
from engine._kernels.nn.parameters cimport CHUNK, WIDEST, Likelihood, Margins, Moments, Normalisation
from engine._kernels.task cimport Task, View, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport first_lanes, load_first, load_like, store_first, store_to, sum_of_lanes


cdef inline double times(double a, double b) noexcept nogil:
    """Do what `product_or_zero` does, for scalars."""
    return 0. if isnan(a * b) and not (isnan(a) or isnan(b)) else a * b


cdef one_copy widen_block(
    const Task* task, const View* view, const char* corner, double* buffer, Py_ssize_t rows, Py_ssize_t row_stride,
    Py_ssize_t n, Py_ssize_t stride,
) noexcept nogil:
    move_block(
        task, view, <char*>corner, <char*>buffer, FLOAT64, Extent(1, 0, 0), Extent(rows, row_stride, n * 8),
        Extent(n, stride, 8), False,
    )


cdef int planar_moments(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Sum a, and its product with b - centre, per part and channel. Without b, sum a - centre and its square.

    The arrays are the sums (2, parts, C), the centres (C), a and b (N, C, S).
    """
    cdef const View* a = &task.arrays[2]
    cdef const View* b = &task.arrays[3]
    cdef double* sums = <double*>task.arrays[0].data
    cdef const double* centres = <const double*>task.arrays[1].data
    cdef Py_ssize_t parts = task.arrays[0].shape[1], channels = a.shape[1], length = min(a.shape[2], <Py_ssize_t>CHUNK)
    cdef Py_ssize_t images = CHUNK // length, pieces = ceiling(a.shape[2], length)
    cdef Py_ssize_t chunks = ceiling(a.shape[0], images) * pieces, item, c, chunk, n, s, rows, count, at, k
    cdef double* buffers = <double*>scratch
    cdef const double* second = buffers + CHUNK + WIDEST if b.data else buffers
    cdef const View* view
    cdef f64 x, y, plain, product, all_plain, all_product, zero = full_like(x, 0.)
    cdef Mask inside
    cdef double centre_a
    for item in range(begin, end):
        c, all_plain, all_product = item % channels, zero, zero
        centre_a = 0. if b.data else centres[c]
        for chunk in range(chunks * (item // channels) // parts, chunks * (item // channels + 1) // parts):
            n, s = chunk // pieces * images, chunk % pieces * length
            rows, count = min(images, a.shape[0] - n), min(length, a.shape[2] - s)
            for k in range(2 if b.data else 1):
                view = a + k
                widen_block(
                    task, view, view.data + n * view.strides[0] + c * view.strides[1] + s * view.strides[2],
                    buffers + k * (CHUNK + WIDEST), rows, view.strides[0], count, view.strides[2],
                )
            plain, product, at, count = zero, zero, 0, rows * count
            while at < count:
                x, y = load_like(x, buffers + at) - centre_a, load_like(x, second + at) - centres[c]
                if count - at < lane_count(x):
                    inside = first_lanes(x, count - at)
                    x, y = keep(inside, x), keep(inside, y)
                plain, product = plain + x, fma(x, y, product)
                at += lane_count(x)
            all_plain, all_product = all_plain + plain, all_product + product
        sums[item] = lane(sum_of_lanes(all_plain), 0)
        sums[parts * channels + item] = lane(sum_of_lanes(all_product), 0)
    return 0


cdef int interleaved_moments(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add those sums to the given ones, for a and b of (rows, C). An item is a part and a block of channels."""
    cdef const View* a = &task.arrays[2]
    cdef const View* b = &task.arrays[3]
    cdef const double* centres = <const double*>task.arrays[1].data
    cdef Py_ssize_t parts = task.arrays[0].shape[1], channels = a.shape[1]
    cdef Py_ssize_t block = (<const Moments*>task.parameters).block
    cdef Py_ssize_t blocks = ceiling(channels, block), item, part, first, width, row, last, rows, c, r, k, left
    cdef double* buffers = <double*>scratch
    cdef const double* second = buffers + CHUNK + WIDEST if b.data else buffers
    cdef double* sums
    cdef const View* view
    cdef f64 x, centre_a, centre_b, plain, product, zero = full_like(x, 0.)
    for item in range(begin, end):
        part, first = item // blocks, item % blocks * block
        width, sums = min(block, channels - first), <double*>task.arrays[0].data + part * channels + first
        row, last = a.shape[0] * part // parts, a.shape[0] * (part + 1) // parts
        while row < last:
            rows = min(CHUNK // width, last - row)
            for k in range(2 if b.data else 1):
                view = a + k
                widen_block(
                    task, view, view.data + row * view.strides[0] + first * view.strides[1],
                    buffers + k * (CHUNK + WIDEST), rows, view.strides[0], width, view.strides[1],
                )
            c = 0
            while c < width:
                left, plain, product = width - c, zero, zero
                centre_b = load_first(zero, centres + first + c, left)
                centre_a = zero if b.data else centre_b
                for r in range(rows):
                    x = load_first(zero, buffers + r * width + c, left) - centre_a
                    plain = plain + x
                    product = fma(x, load_first(zero, second + r * width + c, left) - centre_b, product)
                store_first(load_first(zero, sums + c, left) + plain, sums + c, left)
                k = parts * channels + c
                store_first(load_first(zero, sums + k, left) + product, sums + k, left)
                c += lane_count(x)
            row += rows
    return 0


cdef inline double of_channel(const Task* task, int array, Py_ssize_t c, double absent) noexcept nogil:
    cdef const View* view = &task.arrays[array]
    return read_element(task, view, view.data + c * view.strides[0]) if view.data else absent


cdef int channel_terms(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Find the terms of the elementwise pass of batch_norm, for a channel per item.

    It fills the terms (mean, scale and shift) and the float64 statistics (mean, inverse deviation and both running
    averages), a row each. It reads a given mean and spread, the weight, the bias and, in training, the moments with
    their centres; the given mean and spread are then the running averages.
    """
    cdef const Normalisation* given = <const Normalisation*>task.parameters
    cdef const View* terms = &task.arrays[0]
    cdef double* statistics = <double*>task.arrays[1].data
    cdef const double* sums = <const double*>task.arrays[6].data
    cdef Py_ssize_t channels = terms.shape[1], parts = task.arrays[6].shape[1] if sums else 0, c, part
    cdef double mean, spread, total, squares, scale, lost, kept = 1 - given.momentum
    cdef char* term
    for c in range(begin, end):
        mean, spread, total, squares = of_channel(task, 2, c, 0), of_channel(task, 3, c, 0), 0, 0
        for part in range(parts):
            total, squares = total + sums[part * channels + c], squares + sums[(parts + part) * channels + c]
        if sums:
            total /= given.count
            squares, total = squares / given.count - total * total, of_channel(task, 7, c, 0) + total
            squares = 0. if squares < 0 else squares
            statistics[2 * channels + c] = kept * mean + given.momentum * total
            statistics[3 * channels + c] = kept * spread + given.momentum * (squares * given.count / (given.count - 1))
            mean, spread = total, squares
        spread = spread if given.has_invstd else 1 / scalar_sqrt(spread + given.eps)
        statistics[c], statistics[channels + c], scale = mean, spread, spread * of_channel(task, 4, c, 1)
        lost = (mean - <float>mean) * scale if terms.itemsize == 4 else 0.  # by rounding; the shift restores it
        term = terms.data + c * terms.itemsize
        write_element(task, terms, term, mean)
        write_element(task, terms, term + terms.strides[0], scale)
        lost = lost if isfinite(lost) else 0.
        write_element(task, terms, term + 2 * terms.strides[0], of_channel(task, 5, c, 0) - lost)
    return 0


cdef int likelihood(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Store the losses of a block of targets per item in the first array, if any, and the sums of losses and weights
    in the second. The others are the log-probabilities (N, C, S), the flat targets and the weights, if any."""
    cdef const Likelihood* given = <const Likelihood*>task.parameters
    cdef const View* out = &task.arrays[0]
    cdef const View* x = &task.arrays[2]
    cdef double* sums = <double*>task.arrays[1].data
    cdef const int64_t* targets = <const int64_t*>task.arrays[3].data
    cdef const double* weights = <const double*>task.arrays[4].data
    cdef Py_ssize_t block = given.block, item, index, target, n, s
    cdef double loss, weight, losses, total
    for item in range(begin, end):
        losses = total = 0
        n, s = item * block // x.shape[2], item * block % x.shape[2]
        for index in range(item * block, min((item + 1) * block, task.arrays[3].shape[0])):
            loss, target = 0, index_below(targets + index, x.shape[1])
            if target >= 0 and target != given.ignored:
                weight = weights[target] if weights else 1.
                loss = read_element(task, x, x.data + n * x.strides[0] + target * x.strides[1] + s * x.strides[2])
                loss = times(-weight, loss)
                losses += loss
                total += weight
            if out.data:
                write_element(task, out, out.data + index * out.itemsize, loss)
            s += 1
            if s == x.shape[2]:
                n, s = n + 1, 0
        sums[item], sums[task.arrays[1].shape[1] + item] = losses, total
    return 0


cdef int likelihood_backward(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill an image per item of the contiguous (N, C, S) output, from the gradient (N, S), targets and weights."""
    cdef const View* out = &task.arrays[0]
    cdef const View* gradient = &task.arrays[1]
    cdef const int64_t* targets = <const int64_t*>task.arrays[2].data
    cdef const double* weights = <const double*>task.arrays[3].data
    cdef Py_ssize_t length = out.shape[2], image = out.shape[1] * length * out.itemsize, n, s, target
    cdef double value, total = of_channel(task, 4, 0, 1)  # the weight that a mean divides by
    for n in range(begin, end):
        memset(out.data + n * image, 0, image)
        for s in range(length):
            target = index_below(targets + n * length + s, out.shape[1])
            if target >= 0 and target != (<const Likelihood*>task.parameters).ignored:
                value = read_element(task, gradient, gradient.data + n * gradient.strides[0] + s * gradient.strides[1])
                value = times(value, -(weights[target] if weights else 1.) / total)
                write_element(task, out, out.data + n * image + (target * length + s) * out.itemsize, value)
    return 0


cdef inline double hinges(
    const double* scores, const double* others, double* slopes, Py_ssize_t classes, double shift, bint squared,
    double scale, double* pull,
) noexcept nogil:
    """Return the sum of max(0, shift + score), or of its square, where `others` is 1.

    Each term's derivative, times `scale`, is added to its slope, and their sum is left in `pull`.
    """
    cdef f64 gap, slope, total = full_like(gap, 0.), pulls = total
    cdef Mask counts
    cdef Py_ssize_t c = 0
    while c < classes:
        gap = load_like(gap, scores + c) + shift
        counts = (load_like(gap, others + c) == 1.) & ~(gap <= 0.)
        total = total + keep(counts, gap * gap if squared else gap)
        slope = keep(counts, product_or_zero(gap, full_like(gap, 2 * scale)) if squared else full_like(gap, scale))
        pulls = pulls + slope
        store_to(load_like(gap, slopes + c) + slope, slopes + c)
        c += lane_count(gap)
    pull[0] = lane(sum_of_lanes(pulls), 0)
    return lane(sum_of_lanes(total), 0)


cdef int margins(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Compute either margin loss: each of a row's targets, up to the first negative one, against every other class.

    The arrays are the float64 losses (N), the gradient of the scores and the marks of the targets (both (N, C)), each
    if wanted; then the scores, the targets (N, labels), the class weights and the float64 gradient of the losses.
    """
    cdef const Margins* hinge = <const Margins*>task.parameters
    cdef double* losses = <double*>task.arrays[0].data
    cdef const View* x = &task.arrays[3]
    cdef const double* weights = <const double*>task.arrays[5].data
    cdef const double* gradient = <const double*>task.arrays[6].data
    cdef Py_ssize_t classes = x.shape[1], labels = task.arrays[4].shape[1], padded = classes + WIDEST // 8, n, c, count
    cdef double* scores = <double*>scratch
    cdef double* others = scores + padded
    cdef double* slopes = others + padded
    cdef Py_ssize_t* targets = <Py_ssize_t*>(slopes + padded)
    cdef const int64_t* given
    cdef const View* out
    cdef double loss, weight, pull
    for n in range(begin, end):
        memset(scratch, 0, 3 * padded * 8)
        load_run(task, x, x.data + n * x.strides[0], x.strides[1], scratch, FLOAT64, classes)
        for c in range(classes):
            others[c] = 1
        given, count, loss = <const int64_t*>task.arrays[4].data + n * labels, 0, 0
        while count < labels:
            targets[count] = index_below(given + count, classes)
            if targets[count] < 0:
                break
            others[targets[count]] = 0
            count += 1
        for c in range(count):
            weight = (weights[targets[c]] if weights else 1.) / classes
            loss += times(weight, hinges(
                scores, others, slopes, classes, hinge.margin - scores[targets[c]], hinge.squared,
                times(weight, gradient[n]) if gradient else 0., &pull,
            ))
            slopes[targets[c]] -= pull
        if losses:
            losses[n] = loss
        for c in range(classes):
            others[c] = 1 - others[c]
        for c in range(1, 3):
            out = &task.arrays[c]
            if out.data:
                store_run(
                    task, out, out.data + n * classes * out.itemsize, out.itemsize,
                    <char*>(slopes if c == 1 else others), FLOAT64, classes,
                )
    return 0


addresses = {
    "planar_moments": <size_t>&planar_moments, "interleaved_moments": <size_t>&interleaved_moments,
    "channel_terms": <size_t>&channel_terms, "likelihood": <size_t>&likelihood,
    "likelihood_backward": <size_t>&likelihood_backward, "margins": <size_t>&margins,
}
