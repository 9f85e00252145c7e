"""`python -m rcp_runner` is `rcp-run`."""

from rcp_runner.cli import main

main()
