"""Samples a live model into a pool, in a way that can be stopped and started again.

Each reply goes to a journal beside the pool as it arrives. A row goes to the pool once it is whole.
"""

import hashlib
import json
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import portalocker
from langchain_core.messages import HumanMessage, SystemMessage

from .._core.files import InputError, append_line, json_lines
from .._core.jobs import Job
from .._evidence.corpus import Corpus
from .._models.calls import model_job, model_name
from .._models.prompts import request
from .._models.types import ChatModel, Json
from .._pipeline.sample import sampling_prompt
from .._pipeline.select import open_turn
from .._pipeline.settings import Settings
from .pool import POOL_FORMAT, Row
from .workers import Workers

_DIGESTED = ("--system", "--evidence")


def _digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(json.dumps(text).encode())
    return digest.hexdigest()[:12]


def _documents(row: Row) -> str:
    return _digest(part for passage in row.documents for part in (passage.title, passage.text))


def _finished(pool: Path) -> dict[str, Json]:
    """Read the pool's rows, by id. Half a row, left by a kill, is cut off; the journal has its replies."""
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
    return {str(row.get("id")): row for row in rows}


@dataclass
class Sampler:
    model: ChatModel
    settings: Settings
    system: str | None
    derivations: int
    concurrency: int
    pool: Path
    temperature: float | None
    max_tokens: int | None

    @property
    def journal(self) -> Path:
        return self.pool.with_name(self.pool.name + ".partial")

    @cached_property
    def options(self) -> Json:
        """Every option that changes the samples. Long texts are kept as digests."""
        corpus = self.settings.evidence
        passages = corpus._passages if isinstance(corpus, Corpus) else ()
        return {
            "--model": model_name(self.model),
            "provider": type(self.model).__name__,
            "--system": _digest([self.system or ""]),
            "-n": self.settings.n,
            "--derivations": self.derivations,
            "--temperature": self.temperature,
            "--max-tokens": self.max_tokens,
            "--evidence": _digest(part for p in passages for part in (p.title, p.text)) if passages else None,
        }

    def _sampled_with(self, row: Row) -> Json:
        return {**self.options, "documents": None if self.options["--evidence"] else _documents(row)}

    def _journaled(self) -> list[Json]:
        return [entry for _, entry in json_lines(self.journal, lambda problem: None)] if self.journal.exists() else []

    def _check(self, path: Path, kept: Json, row: Row | None) -> None:
        """Refuse to add to a row or a journal's entry that was sampled in another way.

        One that does not record its options still shows its model, and a row shows its number of samples.
        """
        if not isinstance(before := kept.get("sampled_with"), dict):
            replies = kept.get("candidates") or [kept.get("reply")]
            model = replies[0].get("model") if isinstance(replies[0], dict) else None
            before = {"--model": model} if model else {}
            before |= {"-n": len(replies)} if before and "candidates" in kept else {}
        if row and kept.get("question", row.question) != row.question:
            raise InputError(f"{path} has another question under id {row.id!r}. Give -o a new path.")
        for option, now in (self._sampled_with(row) if row else self.options).items():
            if (was := before.get(option, now)) == now:
                continue
            if option == "documents":
                raise InputError(f"{path} has other documents under id {kept['id']!r}. Give -o a new path.")
            was, now = ("unset" if value is None else value for value in (was, now))
            change = f"another {option}" if option in _DIGESTED else f"{option} {was}, not {now}"
            raise InputError(f"{path} was sampled with {change}. Go on with the same, or give -o a new path.")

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
                asked = {str(row.id): row for row in rows}
                for path, entries in ((self.pool, list(done.values())), (self.journal, self._journaled())):
                    for kept in entries:
                        self._check(path, kept, asked.get(str(kept.get("id"))))
                yield [row for row in rows if str(row.id) not in done]
                self.journal.unlink(missing_ok=True)
            finally:
                held.close()
                lock.unlink()

    def _jobs(self, row: Row) -> tuple[Json, list[Job]]:
        turn = open_turn(self.settings, row.question, row.documents if self.settings.evidence is None else ())
        turn.messages = [*([SystemMessage(self.system)] if self.system else []), HumanMessage(row.question)]
        prompt = sampling_prompt(turn)
        jobs = [model_job("candidates", self.model, prompt, {}, index) for index in range(self.settings.n)]
        if turn.question.wants_computation or (turn.question.figures and not turn.pages):
            prompt = request(self.settings.prompts["derive"], turn.material())
            jobs += [model_job("derivations", self.model, prompt, {}, index) for index in range(self.derivations)]
        head = {"format": POOL_FORMAT, "id": row.id, "question": row.question, "answer": row.gold}
        head["sampled_with"] = self._sampled_with(row)
        documents = [passage.model_dump(exclude_defaults=True) for passage in turn.record.passages]
        # A pool holds them in the order shown, so a name that only counts the order given would mislead.
        for at, document in enumerate(documents):
            if document.get("source", "").removeprefix("passage ").isdigit() and " " in document["source"]:
                document["source"] = f"passage {at}"
        return {**head, "documents": documents, "candidates": [], "derivations": []}, jobs

    def run(self, rows: list[Row]) -> Generator[Exception | None, None, None]:
        """Write the rows in order. Gives each row's failure, if any; such a row is left for the next run."""
        name = model_name(self.model)
        saved = {entry["key"]: entry["reply"] for entry in self._journaled()}

        def draw(row: Row, index: int, job: Job) -> tuple[str, Json]:
            key = hashlib.sha256(json.dumps([row.id, row.question, name, job.role, index]).encode()).hexdigest()
            if key in saved:
                return job.role, saved[key]
            got = job.run()
            reply = {"text": got["text"], "model": name, "tokens": got["tokens"]}
            reply |= {"note": got["note"]} if got["note"] else {}
            entry = {"key": key, "id": row.id, "sampled_with": self._sampled_with(row), "reply": reply}
            append_line(self.journal, entry)
            return job.role, reply

        def write(line: Json, futures: list[Future[tuple[str, Json]]]) -> Exception | None:
            # When one call fails, the row's others still reach the journal.
            wait(futures)
            try:
                for role, reply in (future.result() for future in futures):
                    line[role].append(reply)
            except Exception as error:
                return error
            append_line(self.pool, line)
            return None

        workers = Workers(self.concurrency)
        waiting: list[tuple[Json, list[Future[tuple[str, Json]]]]] = []
        try:
            for row in rows:
                line, jobs = self._jobs(row)
                waiting.append((line, [workers.submit(partial(draw, row, at, job)) for at, job in enumerate(jobs)]))
                if len(waiting) > self.concurrency:
                    yield write(*waiting.pop(0))
            yield from (write(*each) for each in waiting)
        finally:
            workers.close()
