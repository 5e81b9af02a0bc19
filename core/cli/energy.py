"""Defines the energy command, which needs no clinic."""

import sys
from pathlib import Path
from typing import Any

import click

from core.cli.reading_options import options_from, reading_options
from core.cli.session import PATH
from core.models.device import DEVICES


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--model",
    type=click.Choice(["met", "ann", "dnn", "rnn", "gru"], case_sensitive=False),
    default="met",
    help="METs for the person's age (the default), or one of the paper's benchmark networks.",
)
@click.option("--device", type=click.Choice(DEVICES), default="auto", help="Where a network runs.")
@reading_options
def energy(file: Path, model: str, device: str, **reading: Any) -> None:
    """Print a table of exercise bouts with kcal, BMI, metabolic load and intensity added."""
    from core.models.energy.estimates import BENCHMARK_ONLY, DEFAULT
    from core.workflows.energy import add_energy

    flagged = add_energy(file, model, device, sys.stdout.buffer, options_from(**reading))
    if model != DEFAULT:
        click.echo(BENCHMARK_ONLY, err=True)
    if flagged:
        click.echo(f"Rows unlike the training data: {flagged:,}. See “warning”.", err=True)
