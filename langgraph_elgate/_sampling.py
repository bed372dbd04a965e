"""Samples a live model into a pool, in a way that can be stopped and started again.

Each reply goes to a journal beside the pool as it arrives. A row goes to the pool once it is whole.
"""

import hashlib
import json
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import portalocker
from langchain_core.messages import HumanMessage, SystemMessage

from ._files import InputError, append_line, json_lines
from ._pool import POOL_FORMAT, Row
from ._select import open_turn
from ._stages.jobs import Job
from ._stages.models import model_job, model_name
from ._stages.prompts import request
from ._stages.repair import material
from ._stages.sample import sampling_prompt
from ._stages.settings import Settings


def _finished(pool: Path) -> dict[str, str]:
    """The questions that the pool has, by id. Half a row, left by a kill, is cut off; the journal has its replies."""
    if not pool.exists():
        return {}
    data = pool.read_bytes()
    tail = data.rpartition(b"\n")[2]
    if tail.startswith(b'{"format": '[: len(tail)]):
        try:
            json.loads(tail)
        except ValueError:
            with pool.open("r+b") as file:
                file.truncate(len(data) - len(tail))
    rows = [row for _, row in json_lines(pool)]
    if not all("candidates" in row for row in rows):
        raise InputError(f"{pool} exists and is not a pool. Give -o another path.")
    return {str(row.get("id")): row.get("question", "") for row in rows}


@dataclass
class Sampler:
    model: Any
    settings: Settings
    system: str | None
    derivations: int
    concurrency: int
    pool: Path

    @property
    def journal(self) -> Path:
        return self.pool.with_name(self.pool.name + ".partial")

    @contextmanager
    def resuming(self, rows: list[Row]) -> Iterator[list[Row]]:
        """Give the rows that are still to do, and keep a second run away from the pool meanwhile."""
        self.pool.parent.mkdir(parents=True, exist_ok=True)
        lock = self.pool.with_name(self.pool.name + ".lock")
        with lock.open("a") as held:
            try:
                portalocker.lock(held, portalocker.LOCK_EX | portalocker.LOCK_NB)
            except portalocker.LockException:
                raise InputError(f"Another run is writing {self.pool}. Wait for it, or give -o another path.") from None
            try:
                done = _finished(self.pool)
                for row in rows:
                    if done.get(str(row.id), row.question) != row.question:
                        raise InputError(f"{self.pool} has another question under id {row.id!r}. Give -o a new path.")
                yield [row for row in rows if str(row.id) not in done]
                self.journal.unlink(missing_ok=True)
            finally:
                held.close()
                lock.unlink()

    def _jobs(self, row: Row) -> tuple[dict[str, Any], list[Job]]:
        turn = open_turn(self.settings, row.question, row.documents if self.settings.evidence is None else ())
        turn.messages = [*([SystemMessage(self.system)] if self.system else []), HumanMessage(row.question)]
        prompt = sampling_prompt(turn)
        jobs = [model_job("candidates", self.model, prompt, {}, index) for index in range(self.settings.n)]
        if turn.question.wants_computation or (turn.question.figures and not turn.pages):
            prompt = request(self.settings.prompts["derive"], material(turn))
            jobs += [model_job("derivations", self.model, prompt, {}, index) for index in range(self.derivations)]
        head = {"format": POOL_FORMAT, "id": row.id, "question": row.question, "answer": row.gold}
        documents = [passage.model_dump(exclude_defaults=True) for passage in turn.record.passages]
        return {**head, "documents": documents, "candidates": [], "derivations": []}, jobs

    def run(self, rows: list[Row]) -> Generator[Exception | None, None, None]:
        """Write the rows in order. Gives each row's failure, if any; such a row is left for the next run."""
        name = model_name(self.model)
        kept = json_lines(self.journal, lambda problem: None) if self.journal.exists() else ()
        saved = {entry["key"]: entry["reply"] for _, entry in kept}

        def draw(row: Row, index: int, job: Job) -> tuple[str, Any]:
            key = hashlib.sha256(json.dumps([row.id, row.question, name, job.role, index]).encode()).hexdigest()
            if key in saved:
                return job.role, saved[key]
            got = job.run()
            reply = {"text": got["text"], "model": name, "tokens": got["tokens"]}
            reply |= {"note": got["note"]} if got["note"] else {}
            append_line(self.journal, {"key": key, "reply": reply})
            return job.role, reply

        def write(line: dict[str, Any], futures: list[Future[tuple[str, Any]]]) -> Exception | None:
            try:
                for role, reply in (future.result() for future in futures):
                    line[role].append(reply)
            except Exception as error:
                return error
            append_line(self.pool, line)
            return None

        workers = ThreadPoolExecutor(self.concurrency)
        waiting: list[tuple[dict[str, Any], list[Future[tuple[str, Any]]]]] = []
        try:
            for row in rows:
                line, jobs = self._jobs(row)
                waiting.append((line, [workers.submit(draw, row, index, job) for index, job in enumerate(jobs)]))
                if len(waiting) > self.concurrency:
                    yield write(*waiting.pop(0))
            yield from (write(*each) for each in waiting)
        finally:
            workers.shutdown(cancel_futures=True)
