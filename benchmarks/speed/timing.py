import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

Figures = dict[str, float]


def say(step: str) -> None:
    print(f"{step}...", file=sys.stderr)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def summary(milliseconds: Sequence[float]) -> Figures:
    p95 = statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
    return {"p50": round(statistics.median(milliseconds), 2), "p95": round(p95, 2)}


def interleaved(contestants: Mapping[str, Callable[[int], object]], rounds: int) -> dict[str, Figures]:
    """Give each the same rounds, in a new order each time, so that the machine's moods hit all alike."""
    chance, times = Random(0), {name: list[float]() for name in contestants}
    for number in range(rounds):
        for name in chance.sample(list(contestants), len(contestants)):
            started = time.perf_counter()
            contestants[name](number)
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: summary(each) for name, each in times.items()}


def under_load(clients: Sequence[Callable[[], object]], seconds: float) -> Figures:
    """Have every client send its next request as soon as it has an answer."""
    started = time.perf_counter()

    def keep_asking(client: Callable[[], object]) -> list[float]:
        times = []
        while time.perf_counter() < started + seconds:
            times.append(timed(client))
        return times

    with ThreadPoolExecutor(len(clients)) as pool:
        times = [each for some in pool.map(keep_asking, clients) for each in some]
    return summary(times) | {"per_second": round(len(times) / (time.perf_counter() - started), 1)}
