"""Solves a file of boards, or generates levels from many seeds, into Parquet, with Ray Data.

    python label_boards.py solve sokoban boards.xsb labels.parquet
    python label_boards.py generate sokoban room.xsb levels.parquet --seeds 100 --length 10 30

It joins the cluster that RAY_ADDRESS names or that runs on this machine, or else starts its own. Each
node needs gridwright. Only this process reads and writes files, so the nodes need share no disk, and
Ray gives the batches of a lost node to another.
"""

from __future__ import annotations

import argparse
import itertools
import pickle
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet
import ray

from gridwright import Board, Error, LimitError, Options, Rules

Row = dict[str, Any]
# A board's number from 1, or a seed; and the board or the template, or why it cannot be read.
Job = tuple[int, Board | Error]

COLUMNS = pyarrow.schema(
    {
        "number": pyarrow.int64(),
        "title": pyarrow.string(),
        "board": pyarrow.string(),
        "status": pyarrow.string(),
        "length": pyarrow.int64(),
        "score": pyarrow.int64(),
        "cost": pyarrow.uint64(),
        "setup": pyarrow.list_(pyarrow.string()),
        "moves": pyarrow.list_(pyarrow.string()),
        "limit": pyarrow.string(),
        "message": pyarrow.string(),
    }
)


def failure(error: Error) -> Row:
    status = "unknown" if isinstance(error, LimitError) else "error"
    return {"status": status, "limit": error.limit, "message": str(error)}


def solve(board: Board, limits: Options) -> Row:
    row = {"title": board.title, "board": str(board)}
    try:
        solution = board.solve(**limits)
    except Error as error:
        return row | failure(error)
    figures = ("length", "score", "cost", "setup", "moves", "limit")
    return row | {"status": solution.outcome} | {name: getattr(solution, name) for name in figures}


def generate(template: Board, seed: int, wishes: dict[str, Any], limits: Options) -> list[Row]:
    try:
        levels = template.generate(seed=seed, **wishes, **limits)
    except Error as error:
        return [failure(error)]
    rows = [solve(board, limits) for board in levels.boards]
    if levels.shortfall:
        rows.append({"status": "too-few", "limit": levels.limit, "message": levels.shortfall})
    return rows


def label(batch: pyarrow.Table, wishes: dict[str, Any] | None, limits: Options) -> pyarrow.Table:
    """Runs on a worker."""
    rows: list[Row] = []
    for packed in batch["jobs"].to_pylist():
        for number, board in pickle.loads(packed):
            if isinstance(board, Error):
                found = [failure(board)]
            elif wishes is None:
                found = [solve(board, limits)]
            else:
                found = generate(board, number, wishes, limits)
            rows += [{"number": number} | row for row in found]
    return pyarrow.Table.from_pylist(rows, COLUMNS)


def spread(
    jobs: Iterator[Job], size: int, wishes: dict[str, Any] | None, limits: Options
) -> Iterator[pyarrow.Table]:
    """The rows of all the jobs, in their order."""
    ray.init(include_dashboard=False)
    ray.data.DataContext.get_current().execution_options.preserve_order = True
    # Each batch goes to Ray's store as it is read, which spills to disk. Its pickle has the rules once.
    batches = iter(lambda: list(itertools.islice(jobs, size)), [])
    stored: list[Any] = [
        ray.put(pyarrow.table({"jobs": [pickle.dumps(batch)]})) for batch in batches
    ]
    if stored:
        labelled = ray.data.from_arrow_refs(stored).map_batches(
            lambda batch: label(batch, wishes, limits),
            batch_size=None,
            batch_format="pyarrow",
            memory=limits["max_memory"],
        )
        yield from labelled.iter_batches(batch_size=50_000, batch_format="pyarrow")


def write(tables: Iterator[pyarrow.Table], path: Path) -> Counter[str]:
    """Writes a new file whole, or leaves none."""
    statuses: Counter[str] = Counter()
    # To make the file is to learn before the work, and not after it, that its name is free.
    path.touch(exist_ok=False)
    path.unlink()
    # Ray may end the process on a signal, so the rows wait in a file that has no name.
    with tempfile.TemporaryFile(dir=path.parent) as rows:
        with pyarrow.parquet.ParquetWriter(rows, COLUMNS) as writer:
            for table in tables:
                writer.write_table(table)
                statuses.update(table["status"].to_pylist())
        rows.seek(0)
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            whole = Path(folder, path.name)
            with whole.open("xb") as file:
                shutil.copyfileobj(rows, file)
            path.touch(exist_ok=False)
            whole.replace(path)
    return statuses


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    solving = jobs.add_parser("solve", help="a row for each board")
    making = jobs.add_parser("generate", help="a row for each new level, like the first board")
    for job, batch in (solving, 64), (making, 1):
        job.add_argument("rules", help="a shipped game, or a .ron file")
        job.add_argument("boards", type=Path)
        job.add_argument("out", type=Path, help="a new Parquet file")
        job.add_argument("--timeout", type=float, default=10, help="seconds for each board or seed")
        job.add_argument("--max-memory", type=float, default=1e9, help="bytes for each search")
        job.add_argument("--batch", type=positive, default=batch, help="boards or seeds to a task")
    making.add_argument("--seeds", type=positive, default=10, help="how many, counted from 0")
    making.add_argument("--count", type=positive, default=1, help="levels for each seed")
    making.add_argument("--length", type=positive, nargs=2, metavar=("LEAST", "MOST"))
    making.add_argument("--vary", help="the kinds that may change, as in 'wall box=2..3'")
    return parser.parse_args()


def main() -> None:
    given = read_arguments()
    is_file = given.rules.lower().endswith(".ron")
    rules = Rules.open(given.rules) if is_file else Rules.shipped(given.rules)
    jobs: Iterator[Job] = enumerate(rules.scan(given.boards), 1)
    wishes = None
    if given.job == "generate":
        _, template = next(jobs, (0, None))
        if not isinstance(template, Board):
            sys.exit(f"error: {template or f'{given.boards} has no board'}")
        jobs = ((seed, template) for seed in range(given.seeds))
        wishes = {"count": given.count, "length": given.length, "vary": given.vary}
    limits: Options = {"timeout": given.timeout, "max_memory": given.max_memory, "threads": 1}
    statuses = write(spread(jobs, given.batch, wishes, limits), given.out)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"{given.out}: {counts or 'no rows'}")


if __name__ == "__main__":
    try:
        main()
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")
