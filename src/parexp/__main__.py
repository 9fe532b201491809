"""`python -m parexp`."""

from parexp.cli import main

main()
