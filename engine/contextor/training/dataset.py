"""Draw each epoch's examples from the mix of sources, and set the dev examples aside."""

import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from contextor.evaluation.rows import Row, is_dev, read_rows
from contextor.recipes.compositions import compose
from contextor.recipes.corpus import Recipe, read_corpus
from contextor.recipes.example import Example
from contextor.recipes.local_calls import local_call
from contextor.training.config import Schedule
from contextor.training.filling import fill_recipe
from contextor.training.near_copies import NearCopies
from contextor.training.programs import PROGRAMS, Program, Step, program_files, read_programs
from contextor.training.public import public_example, tidy

Item = TypeVar("Item")
Maker = Callable[[random.Random], Example]
RECIPES, COMPOSITIONS, LOCAL_CALLS = "recipes", "compositions", "local-calls"
_CONALA = "conala-train"
_TEST_SETS = ("conala-test", "odex-en")
_RECIPES_PER_DEV_PHRASING = 8
_BASIC_RECIPE_LENGTH = 18
_LONGEST_STEP = 160


class Dataset:
    """Reads and checks every file at once, so that a bad row stops a run before it starts."""

    def __init__(self, config: Schedule, folder: Path, excluded: Sequence[Path] = ()) -> None:
        self._config = config
        self._near_copies = near_copies_in(folder, excluded)
        self.dropped = 0
        self.dev: dict[str, list[Example]] = {}
        self._dev_questions: set[int | None] = set()
        self.makers: dict[str, list[Maker]] = {}
        self.recipes: list[Recipe] = []  # With only the phrasings that may be trained on.
        # CoNaLa goes first: the other sets repeat its questions, the dev ones among them.
        for name in sorted(config.mix, key=lambda name: name != _CONALA):
            if name == RECIPES:
                recipes = _sample(read_corpus(), config.mix[name].first_rows)
                self.makers[name] = list(self._recipe_makers(recipes))
            elif name.startswith(PROGRAMS):
                self.makers[name] = list(self._program_makers(name))
            elif name in (COMPOSITIONS, LOCAL_CALLS):
                self.makers[name] = [self._composition if name == COMPOSITIONS else local_call]
            else:
                rows = read_rows(folder, name)[: config.mix[name].first_rows]
                self.makers[name] = list(self._row_makers(name, rows))

    def epoch(self, number: int) -> list[Example]:
        """The same for the same seed and number."""
        rng, config = random.Random(f"{self._config.seed} epoch {number}"), self._config
        return [
            make(rng)
            for name in config.mix
            for make in drawn(self.makers[name], config, name, number)
        ]

    def is_clean(self, comment: str, code: str) -> bool:
        is_copy = self._near_copies.has(comment, code)
        self.dropped += is_copy
        return not is_copy

    def _recipe_makers(self, recipes: list[Recipe]) -> Iterator[Maker]:
        rng, dev = random.Random("dev"), []
        for recipe in recipes:
            phrasings = [p for p in recipe.phrasings if self.is_clean(p, recipe.code)]
            luck, choice = divmod(zlib.crc32(recipe.code.encode()), 1000)
            if len(phrasings) > 4 and luck % _RECIPES_PER_DEV_PHRASING == 0:
                dev.append(fill_recipe(rng, recipe, phrasings.pop(choice % len(phrasings))))
            self.recipes += [replace(recipe, phrasings=tuple(phrasings))] * bool(phrasings)
            # The shortest idioms are asked for most, and have many longer ones to be told from.
            phrasings *= 2 if len(recipe.code) <= _BASIC_RECIPE_LENGTH else 1
            yield from (partial(fill_recipe, recipe=recipe, phrasing=p) for p in phrasings)
        rng.shuffle(dev)
        self.dev[RECIPES] = dev[: self._config.dev_rows]

    def _program_makers(self, name: str) -> Iterator[Maker]:
        dev = []
        for program in (each for path in program_files(name) for each in read_programs(path)):
            for step in program.steps():
                for phrasing in step.phrasings:
                    if program.is_dev:
                        dev.append(program.example(step, phrasing))
                    elif len(step.code) <= _LONGEST_STEP:
                        yield partial(self._program_example, program, step, phrasing)
        self.dev[name] = dev[:: max(len(dev) // self._config.dev_rows, 1)][: self._config.dev_rows]

    def _program_example(
        self, program: Program, step: Step, phrasing: str, rng: random.Random
    ) -> Example:
        """They are many, so each is compared with the test rows only once it is drawn."""
        if self.is_clean(phrasing, step.code):
            return program.example(step, phrasing)
        return self._composition(rng)

    def _composition(self, rng: random.Random) -> Example:
        while True:
            recipe = compose(rng)
            if not self._near_copies.has(recipe.phrasings[0], recipe.code):
                return fill_recipe(rng, recipe, recipe.phrasings[0])

    def _row_makers(self, name: str, rows: list[Row]) -> Iterator[Maker]:
        if name == _CONALA or not {_CONALA, RECIPES} & set(self._config.mix):
            dev = list(filter(is_dev, rows))
            self._dev_questions |= {row.question_id for row in dev} - {None}
            rows = [row for row in rows if not is_dev(row)]
            if dev:
                self.dev[name] = [Example("", *row[:2]) for row in dev[: self._config.dev_rows]]
        for row in filter(None, map(tidy, rows)):
            if row.question_id not in self._dev_questions and self.is_clean(*row[:2]):
                yield partial(public_example, row=row, made_up_files=self._config.made_up_files)


def near_copies_in(folder: Path | None, excluded: Sequence[Path]) -> NearCopies:
    """Of the folder's test sets, and of the further ones."""
    tests = (folder / f"{name}.jsonl" for name in _TEST_SETS if folder)
    return NearCopies([*filter(Path.is_file, tests), *excluded])


def drawn(items: Sequence[Item], config: Schedule, source: str, epoch: int) -> list[Item]:
    """That epoch's share of a source, which is used up before it repeats."""
    share, items = config.mix[source], list(items)
    if not items or epoch >= share.until * config.epochs:
        return []
    random.Random(f"{config.seed} {source}").shuffle(items)
    turns = range(epoch * share.per_epoch, (epoch + 1) * share.per_epoch)
    return [items[turn % len(items)] for turn in turns]


def _sample(recipes: list[Recipe], count: int | None) -> list[Recipe]:
    """From every topic. A smaller sample is part of a larger one."""
    return random.Random("sample").sample(recipes, len(recipes))[:count] if count else recipes
