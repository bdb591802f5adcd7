"""Entry point of the subprocess. Any Python can parse it, so that an old one can say so."""

import sys

TOO_OLD = 39  # the exit code that python.go looks for

if __name__ == "__main__":
    if sys.hexversion < 0x03090000:
        sys.exit(TOO_OLD)

    from trouve_loader.main import main

    main(sys.argv[1], sys.argv[2])
