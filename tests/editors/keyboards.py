"""The keys that a user presses for each task, in each editor."""

import re
from pathlib import Path

from terminal import Terminal

# A bare Escape would merge with the next key into an Alt chord; this is its unambiguous code.
_ESCAPE = "\x1b[27u"


class Editor:
    """What the tests ask of an editor. The keys have their tmux names."""

    name: str  # As in docs/editors.md.
    start: tuple[str, ...]
    needs: tuple[str, ...] = ()
    actions_keys: str
    first_action_keys: str
    hover_keys: str
    new_line_keys: str
    append_keys: str

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal

    def run(self, command: str) -> None:
        self.terminal.type(command)
        self.terminal.press("Enter")

    def open(self, path: Path, line: int) -> None:
        """With the cursor at the end of that line, counted from 1."""
        raise NotImplementedError

    def wait_for_connection(self) -> None:
        """Until files can be opened."""

    def ask_for_actions(self) -> None:
        self.terminal.press(self.actions_keys)

    def show_every_action(self) -> None:
        """For an editor whose prompt names only the first."""

    def take_suggestion(self, code: str) -> None:
        """On the line under a comment, accept the best code, which must contain `code`."""
        raise NotImplementedError

    def complete_name(self, name: str) -> None:
        raise NotImplementedError

    def stop_typing(self) -> None:
        """Leave any menu, prompt or insert mode."""
        raise NotImplementedError

    def save(self) -> None:
        self.stop_typing()
        self.run(":write")


class Neovim(Editor):
    name = "Neovim"
    start = ("nvim", "-n", "main.py")
    actions_keys = "g r a"
    first_action_keys = "1 Enter"
    hover_keys = "K"
    new_line_keys = "o"
    append_keys = "A"

    def wait_for_connection(self) -> None:
        # Neovim counts the servers only at the first answer. If one has started since the request,
        # it waits for that one's answer too, which never comes.
        both = "vim.wait(20000, function() return #vim.lsp.get_clients({bufnr = 0}) == 2 end)"
        self.stop_typing()
        self.run(f":lua print('connected', ({both}))")
        self.terminal.wait_for("connected true")

    def open(self, path: Path, line: int) -> None:
        self.run(f":edit! +{line} {path}")
        self.terminal.wait_for(re.escape(path.name) + rf".* {line},")
        self.terminal.press("$")

    def take_suggestion(self, code: str) -> None:
        self.terminal.wait_for(re.escape(code))
        self.terminal.press("Tab")

    def complete_name(self, name: str) -> None:
        self.terminal.press("C-x C-o")

    def stop_typing(self) -> None:
        self.terminal.type(_ESCAPE)
        self.terminal.wait_until(
            lambda: not self.terminal.shows("-- INSERT|Type number"), "normal mode"
        )


class Helix(Editor):
    name = "Helix"
    start = ("hx", "main.py")
    actions_keys = "Space a"
    first_action_keys = "Enter"
    hover_keys = "Space k"
    new_line_keys = "o"
    append_keys = "A"

    def open(self, path: Path, line: int) -> None:
        self.run(f":open {path}:{line}")
        self.terminal.wait_for(rf"NOR .*{re.escape(path.name)}.* {line}:1")
        self.terminal.press("g l")

    def take_suggestion(self, code: str) -> None:
        self.terminal.press("C-x")
        self.terminal.wait_for(re.escape(code))
        self.terminal.press("Tab Enter")

    def complete_name(self, name: str) -> None:
        self.take_suggestion(name)

    def stop_typing(self) -> None:
        self.terminal.type(_ESCAPE * 2)  # The first may only close a menu.
        self.terminal.wait_for(" NOR ")


class Emacs(Editor):
    name = "Emacs"
    start = ("emacs", "-nw", "--no-splash", "main.py")
    needs = ("rass",)
    first_action_keys = "Enter"
    actions_keys = "C-c a"
    hover_keys = "C-b"  # Any movement: eldoc then asks by itself.
    new_line_keys = "Enter"
    append_keys = "C-e"

    def run(self, command: str) -> None:
        self.terminal.press("M-x")
        super().run(command.removeprefix("M-x "))

    def wait_for_connection(self) -> None:
        # A file that is opened sooner makes eglot start the servers a second time.
        self.terminal.wait_for(r"\[eglot:")

    def show_every_action(self) -> None:
        self.terminal.press("?")

    def open(self, path: Path, line: int) -> None:
        self.terminal.press("C-x 1 C-x C-f C-a C-k")
        self.terminal.type(str(path))
        self.terminal.press(f"Enter M-g g {line} Enter C-e")
        self.terminal.wait_for(rf"{re.escape(path.name)} .* L{line} .*\[eglot:")

    def take_suggestion(self, code: str) -> None:
        self.terminal.press("C-M-i")
        self.terminal.wait_for(re.escape(code))
        if self.terminal.shows("Possible completions"):
            self.terminal.press("C-x o Tab Enter")

    def complete_name(self, name: str) -> None:
        self.terminal.press("C-M-i")

    def stop_typing(self) -> None:
        # Quitting throws away the keys that Emacs has not read yet, so wait for it to finish.
        if self.terminal.shows("Pick an action"):
            self.terminal.press("C-]")  # Unlike C-g, it can't be lost in a timer.
            self.terminal.wait_until(lambda: not self.terminal.shows("Pick an action"), "no prompt")

    def save(self) -> None:
        self.terminal.press("C-x C-s")
