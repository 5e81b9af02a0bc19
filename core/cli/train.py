"""Defines `striderx train`, which needs no clinic.

Every command loads this module, so it imports the lab only once `train` is used.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from core.cli import session
from core.cli.session import PATH
from core.models.card import Card
from core.models.device import DEVICES

ALL = "all"


class _ModelName(click.Choice[str]):
    """Offers the lab's models, and looks for them only when `train` is used."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from core.lab.kinds import kinds

        return (*kinds(), ALL)


@click.command()
@click.argument("model", type=_ModelName())
@click.option("--data", type=PATH, required=True, help="The folder of training data.")
@click.option("--out", type=PATH, required=True, help="Where to write the model and its card.")
@click.option("--device", type=click.Choice(DEVICES), default="auto", help="Where to train.")
@click.option("--seed", type=click.IntRange(0, 999_999), default=0, help="For splits and weights.")
@click.option("--quick", is_flag=True, help="Search less, and repeat less.")
def train(model: str, data: Path, out: Path, device: str, seed: int, quick: bool) -> None:
    """Train and validate a model, or all of them. The model in use is not changed."""
    from core.lab.kinds import kinds
    from core.lab.run import Run
    from core.workflows.lab.folders import train_into

    for kind in kinds().values() if model == ALL else [kinds()[model]]:
        folder = out / kind.name if model == ALL else out
        is_quick = quick or (model == ALL and kind.slow)
        with session.progress_bar() as progress:
            run = Run(device, progress, seed=seed, quick=is_quick)
            card = train_into(kind, data, folder, run).card
        click.echo(f"{card.title}, version {card.version}, is in {folder}.")
        _print_tables(card)


def _print_tables(card: Card) -> None:
    for result in card.tables:
        rows = [result.columns, *result.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        click.echo(f"\n{result.title}")
        for row in rows:
            click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    click.echo()
