"""The `topicsite` command. Help and version answer without starting Django."""

import ast
import atexit
import gc
import os
import sys
from pathlib import Path

from topicsite import __version__, environment
from topicsite.support.errors import UserError

_COMMANDS = Path(__file__).parent / "management" / "commands"


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_overview())
    elif arguments == ["--version"]:
        print(__version__)
    else:
        try:
            _run(arguments)
        except UserError as error:
            sys.exit(str(error))
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Keep Python from flushing to it again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)


def _run(arguments: list[str]) -> None:
    # Imports and word lists make many objects and little garbage, so collect less often than
    # Python would, and not at all on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ["DJANGO_SETTINGS_MODULE"] = "topicsite.settings"
    if arguments[0] == "demo":
        environment.enter_demo()
    environment.place_caches()

    from django.core.management import execute_from_command_line

    if arguments[0] in ("migrate", "runserver"):  # Django's own ways to start an installation.
        import django

        django.setup()
        from topicsite.management.base import create_data_folder

        create_data_folder()
    execute_from_command_line(["topicsite", *arguments])


def _overview() -> str:
    lines = ["usage: topicsite COMMAND [OPTIONS]", "", "commands:"]
    for path in sorted(_COMMANDS.glob("[a-z]*.py")):
        summary = ast.get_docstring(ast.parse(path.read_text(encoding="utf8"))) or ""
        lines.append(f"  {path.stem:<15} {summary.partition(chr(10))[0]}")
    return "\n".join([*lines, "", "`topicsite COMMAND --help` lists a command's options."])
