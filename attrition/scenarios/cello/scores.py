"""CELLO's means of means: by file, task, criterion, group and overall."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from attrition.constraints.grade import Grade, mean
from attrition.core.records import Record
from attrition.scenarios.cello.grading.rubric import CRITERIA, Criterion
from attrition.scenarios.cello.sample import GROUPS, OTHER_GROUP, CelloSample, group_of, task_of

_TASK_ORDER = [task for tasks in GROUPS.values() for task in tasks]


class CelloRow(Record):
    """One answer's scores. None means that the criterion does not apply."""

    file: str
    row: int
    id: str
    format: float | None = None
    input: float | None = None
    task: float | None = None
    count: float | None = None
    evidence: dict[Criterion, str]

    @classmethod
    def of(cls, file: str, row: int, id: str, grades: Mapping[Criterion, Grade]) -> "CelloRow":
        evidence = {criterion: grade.evidence for criterion, grade in grades.items()}
        scores = {criterion: grade.score for criterion, grade in grades.items()}
        return cls.model_validate({"file": file, "row": row, "id": id, "evidence": evidence, **scores})

    @property
    def scores(self) -> dict[Criterion, float]:
        return {criterion: score for criterion in CRITERIA if (score := getattr(self, criterion)) is not None}


class CelloTask(Record):
    group: str
    samples: int
    score: float | None
    criteria: dict[Criterion, float | None]


class SampleName(Record):
    file: str
    id: str


class Headline(Record):
    """Scores from 0 to 1; None where nothing applies."""

    overall: float | None
    description: float | None
    input: float | None
    other: float | None
    """The group of the tasks that are not CELLO's."""
    criteria: dict[Criterion, float | None]
    tasks: dict[str, CelloTask]


class CelloScores(Headline):
    """The scores of one set of answers."""

    as_published: bool = False
    samples: int
    answered: int
    missing: tuple[SampleName, ...] = ()
    """Samples with no answer."""
    duplicates: tuple[SampleName, ...] = ()
    """One for each further answer to a sample that already has one."""
    unmatched: tuple[SampleName, ...] = ()
    """Answers to no sample."""
    notes: tuple[str, ...] = ()
    rows: tuple[CelloRow, ...] = ()


@dataclass(frozen=True)
class Means:
    """Every level above the first, which is a mean over rows for each file and criterion."""

    cells: Mapping[tuple[str, Criterion], float | None]

    def _files(self, task: str | None = None) -> list[str]:
        return [file for file in dict.fromkeys(file for file, _ in self.cells) if task in (None, task_of(file))]

    def criterion(self, criterion: Criterion, task: str | None = None) -> float | None:
        return mean(self.cells.get((file, criterion)) for file in self._files(task))

    def task(self, task: str) -> float | None:
        return mean(mean(self.cells.get((file, criterion)) for criterion in CRITERIA) for file in self._files(task))

    def group(self, group: str) -> float | None:
        tasks = dict.fromkeys(map(task_of, self._files()))
        return mean(self.task(task) for task in tasks if group_of(task) == group)

    def overall(self) -> float | None:
        return mean(self.group(group) for group in (*GROUPS, OTHER_GROUP))


def scores_of(
    samples: Sequence[CelloSample], rows: Sequence[CelloRow], missing: Sequence[CelloSample], *, dropped: bool = False
) -> CelloScores:
    """The tables for `rows`. A `dropped` model keeps its rows, and gets no means."""
    cells: dict[tuple[str, Criterion], list[float]] = defaultdict(list)
    for row in () if dropped else rows:
        for criterion, score in row.scores.items():
            cells[row.file, criterion].append(score)
    means = Means({cell: mean(scores) for cell, scores in cells.items()})
    sizes = Counter(task_of(sample.file) for sample in samples)
    ordered = [task for task in dict.fromkeys((*_TASK_ORDER, *sizes)) if task in sizes]
    return CelloScores(
        overall=means.overall(),
        description=means.group("description"),
        input=means.group("input"),
        other=means.group(OTHER_GROUP),
        criteria={criterion: means.criterion(criterion) for criterion in CRITERIA},
        tasks={
            task: CelloTask(
                group=group_of(task),
                samples=sizes[task],
                score=means.task(task),
                criteria={criterion: means.criterion(criterion, task) for criterion in CRITERIA},
            )
            for task in ordered
        },
        samples=len(samples),
        answered=len(samples) - len(missing),
        missing=tuple(SampleName(file=sample.file, id=sample.id) for sample in missing),
        rows=tuple(rows),
    )
