"""A row for each item and a column for each rater."""

from collections.abc import Callable, Iterator, Sequence

from kappa_xl.core.errors import Question
from kappa_xl.core.ratings import Ratings
from kappa_xl.reading.coding import Codebook, ratings_from_columns
from kappa_xl.reading.columns import Column
from kappa_xl.reading.datasets import Dataset, by_code, by_group, settled
from kappa_xl.reading.evidence import headings, ids, labels, strangers, summaries, words
from kappa_xl.reading.layouts import frequencies, raters_in_rows, votes
from kappa_xl.reading.layouts.raters import headed_apart, mixed_codes
from kappa_xl.reading.request import Request

_MOST_NAMED = 6


def layout_doubts(
    raters: Sequence[Column], book: Codebook, is_turned: bool = False
) -> Iterator[Question]:
    """With declared categories, what is no rating is refused as undeclared."""
    if not is_turned:
        yield from raters_in_rows.doubts(raters)
    if not book.declared:
        yield from frequencies.among_raters(raters)
        yield from ids.doubts(raters)
        yield from votes.doubts(raters)
        yield from headings.doubts(raters)
        yield from strangers.doubts(raters)
        yield from summaries.doubts(raters)
        yield from mixed_codes(raters)


def read_selected(raters: Sequence[Column], book: Codebook) -> tuple[Ratings, list[str]]:
    """The ratings of a worksheet's range, and the cautions about them."""
    ratings = ratings_from_columns(raters, book)
    doubts = [*layout_doubts(raters, book), *labels.doubts(ratings, book), *headed_apart(raters)]
    return ratings, settled(doubts, book)


def read(
    raters: Sequence[Column],
    request: Request,
    by: Column | None,
    item_name: Callable[[int], str],
    naming: Sequence[object] = (),
    cautions: Sequence[str] = (),
    is_one_of_many: bool = False,
) -> Iterator[Dataset]:
    names = [column.name for column in raters]
    joint = " against " if request.reference else ", "
    name = joint.join(names) if len(names) <= _MOST_NAMED else f"{names[0]} to {names[-1]}"
    # By itself, a stem such as Bewerter or Instrument may be the raters' and no code.
    texts = [column.heading for column in raters]
    shared = words.shared_code(texts) if is_one_of_many or words.name_raters(texts) else ""
    for code, columns, book in by_code(raters, request):
        ratings = ratings_from_columns(columns, book)
        found = [*cautions, *settled(labels.doubts(ratings, book, naming), book, naming)]
        found += [
            f"{n} has no rating on a used item, and is left out."
            for n in names
            if n not in ratings.raters
        ]
        title = f"{code}: {name}" if code else name
        yield from by_group(Dataset(title, ratings, item_name, code or shared, cautions=found), by)
