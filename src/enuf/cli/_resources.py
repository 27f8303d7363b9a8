"""The options for input that is larger than memory."""

import click

from enuf.cli._options import together

options = together(
    click.option(
        "--memory",
        metavar="SIZE",
        help="The most memory to use, such as 2G. What will not fit goes through scratch files.  "
        "[default: most of what is available]",
    ),
    click.option(
        "--scratch",
        metavar="FOLDER",
        help="A folder or URL for scratch files.  [default: beside the output]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster."),
)
resumable = click.option(
    "--resumable",
    is_flag=True,
    help="Keep the scratch files after Ctrl-C or a failure, so that the same command can go on.",
)
