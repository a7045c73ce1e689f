"""`python -m netdsl.style sv sv.po` starts a catalogue, or brings one up to date."""

import argparse
import sys

from netdsl.errors import NetError
from netdsl.style.template import write_catalogue

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m netdsl.style", description=__doc__)
    parser.add_argument("code", help="the language, such as sv or pt_BR")
    parser.add_argument("file", help="the .po file")
    arguments = parser.parse_args()
    try:
        write_catalogue(arguments.code, arguments.file)
    except NetError as error:
        sys.exit(str(error))
