import threading
from itertools import count, islice

import numpy as np
import pytest

from bertchunker.support.workers import batched, in_slices, spread, stream


def failing_after(items):
    yield from items
    raise KeyError("bad item")


def test_slices_keep_their_type():
    assert list(in_slices("abcde", 2)) == ["ab", "cd", "e"]
    assert [part.tolist() for part in in_slices(np.arange(3), 2)] == [[0, 1], [2]]
    assert list(in_slices([], 2)) == []


def test_a_batch_ends_at_its_weight_or_its_count():
    assert list(batched([1, 1, 1, 9, 2, 4, 1], int, 5, 3)) == [[1, 1, 1], [9], [2, 4], [1]]


def test_a_batch_is_delivered_before_a_bad_item_raises():
    batches = batched(failing_after([1, 2]), int, 100, 100)
    assert next(batches) == [1, 2]
    with pytest.raises(KeyError):
        next(batches)


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_stream_is_lazy_in_order_and_leaves_no_thread(threads):
    items = count()
    results = stream(lambda n: n * n, items, threads)
    assert list(islice(results, 50)) == [n * n for n in range(50)]
    assert next(items) <= 51 + 2 * threads
    results.close()
    assert not [thread for thread in threading.enumerate() if "bertchunker" in thread.name]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("items", "error"),
    [(lambda: [1, 2, 4, 0, 5], ZeroDivisionError), (lambda: failing_after([1, 2, 4]), KeyError)],
)
def test_an_error_comes_after_the_results_before_it(threads, items, error):
    results = stream(lambda n: 4 // n, items(), threads)
    assert list(islice(results, 3)) == [4, 2, 1]
    with pytest.raises(error):
        next(results)


def test_one_item_starts_no_thread():
    assert list(stream(lambda _: threading.get_ident(), [0], 4)) == [threading.get_ident()]


def test_idle_threads_help_with_the_parts_of_one_item():
    both = threading.Barrier(2, timeout=30)  # It opens only if two parts run at once.
    [places] = stream(lambda parts: spread(lambda _: both.wait(), parts), [[0, 1]], 2)
    assert sorted(places) == [0, 1]


def test_nested_work_does_not_deadlock():
    def work(n):
        return sum(spread(lambda m: sum(spread(abs, range(m))), range(n)))

    assert list(stream(work, range(20), 2)) == list(map(work, range(20)))
