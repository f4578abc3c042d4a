"""`python -m morula`."""

from morula.cli import main

if __name__ == "__main__":
    main()
