"""From readings to scored answers, best first: within one passage, and across a search's hits."""

import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence

from qa_models.answer import Answer, FoundAnswer, Passage
from qa_models.squad.answering import evidence, spans
from qa_models.squad.answering.reading import Reading, Shape
from qa_models.squad.answering.scoring import Calibration
from qa_models.squad.answering.shapes import Shaper
from qa_models.squad.config import SquadConfig

# An answer is widened where it has less than this share of the wider one's score.
# Somebody who gives one passage has it before their eyes, so its sentence tells them less.
WIDEN_IN_PASSAGE, WIDEN_IN_HITS = 0.15, 0.85


def in_passage(
    reading: Reading,
    config: SquadConfig,
    calibration: Calibration,
    top_k: int,
    search: evidence.Evidence | None = None,
) -> list[Answer]:
    """Returns up to `top_k` different answers, whose scores add up to 1 at most."""
    context, search = reading.passage.context, search or {}

    @functools.cache
    def score(shape: Shape) -> float:
        if calibration.weights:
            return calibration.score(evidence.of_answer(reading, shape, search))
        own = calibration.unfitted(shape.probability, reading.odds)
        return own * math.exp((search.get("hit_rank", 0) + search.get("hit_share", 0)) / 2)

    widen = WIDEN_IN_HITS if search else WIDEN_IN_PASSAGE
    shaper = Shaper(reading, config.max_answer_tokens)
    # The reports' readers give what their pointers give, and so does a passage with nothing else.
    shapes = config.no_answer and config.span_search
    shaped = shaper.shapes() if shapes else iter(())
    if (best := next(shaped, None)) is None:
        if search and shapes:
            return []
        shaped = (Shape(*span, "phrase", 0) for span in _spans(reading, config))
        best = next(shaped)
    elif calibration.weights and score(best) < widen:
        worth = {shape: widen * score(shape) for shape in shaper.long.wider(best)}
        best = max([best, *worth], key=lambda shape: worth.get(shape, score(shape)))

    answers: dict[str, Answer] = {}
    left = last = 1.0
    for shape in itertools.chain([best], shaped):
        text = context[shape.start : shape.end]
        apart = shape.end <= best.start or best.end <= shape.start
        if answers and not (apart and any(map(str.isalnum, text)) and text not in answers):
            continue
        # The fit knows best answers alone, so a runner-up's share is the pointers'.
        share = min(shape.probability / max(best.probability, 1e-30), 1)
        last = min(score(shape), share * score(best) if answers else 1, last, left)
        left -= last
        place = shape.start, shape.end
        answers[text] = Answer(text, last, *place, kind=shape.kind, heading=shaper.heading(shape))
        if len(answers) == top_k:
            break
    return list(answers.values())


def in_hits(
    readings: Sequence[Reading],
    hits: Sequence[Passage],
    config: SquadConfig,
    calibration: Calibration,
    top_k: int,
) -> list[FoundAnswer]:
    """Returns up to `top_k` different answers. Repeats of one are merged into the best of them."""
    found = [
        located(answer, hit, reading.passage.body)
        for reading, hit, search in zip(readings, hits, evidence.of_hits(readings), strict=True)
        for answer in in_passage(reading, config, calibration, top_k, search)
    ]
    different: dict[tuple[str, str | None], FoundAnswer] = {}
    for answer in sorted(found, key=lambda answer: -answer.score):
        # One sentence says opposite things under "Covered" and "Not covered".
        sense = None if answer.kind == "phrase" else answer.heading
        different.setdefault((_wording(answer.text), sense), answer)
    return list(different.values())[:top_k]


def located(answer: Answer, hit: Passage, shift: int) -> FoundAnswer:
    """Returns an answer with its hit. `shift` is where the hit began in the text that was read."""
    assert answer.start is not None and answer.end is not None
    where = {field.name: getattr(hit, field.name) for field in dataclasses.fields(Passage)}
    if isinstance(hit.source, int):  # A bare string, whose only headings are those in its text.
        where["heading"] = answer.heading
    where |= {"start": answer.start - shift, "end": answer.end - shift}
    return FoundAnswer(**vars(answer) | where)


def _spans(reading: Reading, config: SquadConfig) -> Iterator[spans.Span]:
    pointer, units = reading.pointer, reading.passage.units
    if reading.passage.body:  # The title is no part of the passage.
        pointer = pointer * (reading.passage.tokens.starts >= reading.passage.body)
    if config.span_search:
        found = spans.ranked_spans(pointer, units, config.max_answer_tokens)
        return (span for span in found if span.start >= reading.passage.body)
    return iter([spans.greedy_span(pointer, units)])


def _wording(text: str) -> str:
    """Returns what repeats of one answer share. Case counts in options and paths: `-f`, `-F`."""
    text = re.sub(r"(?i)^(?:an?|the) ", "", " ".join(text.split()))
    return text.casefold() if re.fullmatch(r"[\w ]+", text) else text
