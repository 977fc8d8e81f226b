"""How large an input may be. Each is far above real use, and past it the refusal is quick."""

from bakeoff.components.errors import UserError

FILE_BYTES = 20 * 10**9  # also once it is unpacked, or downloaded
WORKBOOK_BYTES = 500 * 10**6  # which is read whole
COLUMNS = 20_000
CELL_CHARACTERS = 1_000_000
PICTURE_BYTES = 500 * 10**6
PICTURE_PIXELS = 120_000_000
REQUEST_BYTES = 100 * 10**6
REQUEST_ROWS = 100_000


def refuse_past(limit: int, size: float, what: str, unit: str) -> None:
    if size > limit:
        raise UserError(f"{what} has more than {limit:,} {unit}, which is the limit")
