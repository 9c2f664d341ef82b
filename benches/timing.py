"""Times whole processes, alternating them so that all meet the same conditions."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Sample:
    wall: float
    cpu: float
    megabytes: float


@dataclass
class Contender:
    name: str
    command: list[str]
    prepare: Callable[[], None]
    samples: list[Sample] = field(default_factory=list)


def measure(command: list[str]) -> Sample:
    # The last contender's unwritten pages must not become this one's cost.
    os.sync()
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        # Through GNU time, since a child's peak memory would otherwise start from this process's.
        timed = ["time", "-f", "%U %S %M", "-o", usage.name, *command]
        status = subprocess.call(timed, stdout=output, stderr=output)
        wall = time.perf_counter() - start
        if status != 0:
            output.seek(0)
            raise SystemExit(f"{command[:3]} failed:\n{output.read().decode()}")
        user, system, kilobytes = map(float, usage.read().split())
    return Sample(wall, user + system, kilobytes / 1024)


def race(work: str, rounds: int, ours: list[Contender], peers: list[Contender]) -> None:
    """Prints a row for each. The ratio is the median, over the rounds, of the fastest peer's time to this one's."""
    for _ in range(rounds):
        for contender in ours + peers:
            contender.prepare()
            contender.samples.append(measure(contender.command))
    fastest = [min(peer.samples[turn].wall for peer in peers) for turn in range(rounds)] if peers else []
    for contender in ours + peers:
        samples = contender.samples
        ratios = [peer / sample.wall for peer, sample in zip(fastest, samples, strict=False)]
        ratio = f"{statistics.median(ratios):.2f}x" if ratios and contender in ours else ""
        wall = statistics.median(sample.wall for sample in samples)
        cpu = statistics.median(sample.cpu for sample in samples)
        memory = max(sample.megabytes for sample in samples)
        print(f"| {work} | {contender.name} | {wall:.2f} | {cpu:.2f} | {memory:,.0f} | {ratio} |", flush=True)
