"""A claim or a table may name a row as it was called before its table grew."""

from affectprep.study.config import Study
from affectprep.study.tables import CellTable, Gains, Scores, Side


def with_own_names(study: Study) -> tuple[Study, list[str]]:
    """And a note for each name that could also have meant another row."""
    notes: dict[str, None] = {}

    def own(table: str, row: str) -> str:
        found = study.tables.get(table)
        name = found.aliases().get(row, row) if isinstance(found, CellTable) else row
        if isinstance(found, Scores) and found.is_ambiguous(row):
            notes[f"{table}/{row} is taken to be {table}/{name}, the first row that fits."] = None
        return name

    def side(given: Side) -> Side:
        rows = [own(given.table, row) for row in given.rows]
        return given.model_copy(update={"rows": rows, "minus": own(given.table, given.minus)})

    claims = {
        name: claim.model_copy(update={"better": side(claim.better), "worse": side(claim.worse)})
        for name, claim in study.claims.items()
    }
    gains = {
        name: table.model_copy(update={"row": own(table.table, table.row)})
        for name, table in study.tables.items()
        if isinstance(table, Gains)
    }
    return study.model_copy(update={"claims": claims, "tables": study.tables | gains}), list(notes)
