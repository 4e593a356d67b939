"""`leaderboard --help` lists only the commands that an admin needs."""

import shutil
import textwrap

from django.core.management import ManagementUtility, get_commands, load_command_class

_OUR_APPS = ("leaderboard", "scoring")
# Of the forty or so commands of Django and its apps, the help lists only these. The rest are for developers,
# mean nothing here (`startapp`) or do harm (`flush`).
_ACCOUNT_COMMANDS = {
    "axes_reset": "Lifts every lockout that failed logins have caused.",
    "changepassword": "Sets a user's password.",
    "createsuperuser": "Makes another admin.",
}
_MIN_HELP_COLUMNS = 60


class CommandLine(ManagementUtility):
    """Differs from Django's command line only in its help. A command that is not listed still runs."""

    def __init__(self) -> None:
        super().__init__()
        # Django calls the program "python -m django" whichever package was run with `-m`.
        if self.prog_name == "python -m django":
            self.prog_name = "python -m leaderboard"

    def main_help_text(self, commands_only: bool = False) -> str:
        if commands_only:
            # `help --commands` is read by scripts, so it names every command that runs.
            return super().main_help_text(commands_only=True)
        our_commands = _our_commands()
        name_width = max(len(name) for name in [*our_commands, *_ACCOUNT_COMMANDS])
        return "\n\n".join(
            [
                f"Usage: {self.prog_name} COMMAND [ARGUMENTS]",
                _section("Commands:", our_commands, name_width),
                _section("Accounts:", _ACCOUNT_COMMANDS, name_width),
                f"`{self.prog_name} help COMMAND` shows a command's arguments.",
            ]
        )


def _our_commands() -> dict[str, str]:
    """Returns the help of each of the project's own commands, by the command's name."""
    return {
        name: load_command_class(app, name).help for name, app in get_commands().items() if app in _OUR_APPS
    }


def _section(heading: str, help_by_name: dict[str, str], name_width: int) -> str:
    line_width = max(shutil.get_terminal_size().columns, _MIN_HELP_COLUMNS)
    lines = [heading]
    for name, help_text in sorted(help_by_name.items()):
        name_column = f"  {name:<{name_width}}  "
        lines += textwrap.wrap(
            help_text, width=line_width, initial_indent=name_column, subsequent_indent=" " * len(name_column)
        )
    return "\n".join(lines)
