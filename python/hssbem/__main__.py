"""python -m hssbem runs the command."""

from _hssbem_command import main

main()
