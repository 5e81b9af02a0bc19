"""Gathers a table's refused cells, so that they can all be corrected at once."""

from dataclasses import dataclass, field

from core.errors import UserError
from core.formatting import counted
from core.readers.table import Column, Table

MOST_NAMED = 20


@dataclass
class RefusedCells:
    """A message for each refused cell, until there are too many to list."""

    messages: list[str] = field(default_factory=list)

    def add(self, message: str) -> None:
        """Notes a refusal. Raises once the list is full, since reading on would add nothing."""
        if len(self.messages) == MOST_NAMED:
            raise UserError("\n".join([*self.messages, "…and there are more."]))
        self.messages.append(message)

    def raise_any(self) -> None:
        """Raises a UserError with a line for each refusal, if there was any."""
        if self.messages:
            raise UserError("\n".join(self.messages))


def refuse(table: Table, column: Column, code: int, why: str, refused: RefusedCells | None) -> None:
    """Refuses one of a column's distinct texts: at once, unless refusals are being gathered."""
    place = table.place_of_text(column, code)
    if refused is None:
        raise UserError(f"{place}: {why}")
    if others := int((column.codes == code).sum()) - 1:
        place += f" and {counted(others, 'more row')}"
    refused.add(f"{place}: {why}")
