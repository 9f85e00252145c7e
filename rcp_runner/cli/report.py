"""`rcp-run report`."""

from pathlib import Path

import click

from rcp_runner.cli.options import campaign_argument
from rcp_runner.cli.question import question_options
from rcp_runner.report.output import output_to
from rcp_runner.support.errors import SetupError
from rcp_runner.support.files import STDOUT

_PLOT_FORMATS = ("png", "svg", "pdf")


@click.command("report")
@campaign_argument
@click.option(
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write.  [default: DIR/report.html]",
)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also save each plot as a file in this folder.",
)
@click.option(
    "--plot-format",
    "formats",
    type=click.Choice(_PLOT_FORMATS, case_sensitive=False),
    multiple=True,
    help="For --plots; may be repeated.  [default: png]",
)
@question_options
def command(
    folder: Path,
    output: Path | None,
    plots: Path | None,
    formats: tuple[str, ...],
    goal: str | None,
    margin: float | None,
) -> None:
    """Write the results as one HTML page that opens offline.

    It prints the files that it wrote, and is safe beside a running campaign.

    \b
    Examples:
      rcp-run report demo
      rcp-run report demo --goal top:3
      rcp-run report demo --output demo.html --plots figures --plot-format pdf
    """
    if formats and not plots:
        raise SetupError("--plot-format needs a folder for the plots: add --plots DIR.")
    if output and output.suffix[1:].lower() in _PLOT_FORMATS:
        raise SetupError(f"The report is HTML, so {output} would not open. For plots, use --plots.")

    from rcp_runner.report.contents import read_contents
    from rcp_runner.report.figures import save_plots
    from rcp_runner.report.page import render_page

    contents = read_contents(folder, goal, margin)
    page, output = render_page(contents), output or folder / "report.html"
    with output_to(output) as stream:
        stream.write(page)
    written = [] if output == STDOUT else [output]
    if plots:
        for file_format in formats or ("png",):
            written += save_plots(contents, plots, file_format)
    for path in written:
        click.echo(click.format_filename(path), err=output == STDOUT)
