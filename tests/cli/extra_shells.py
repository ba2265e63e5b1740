"""Completion in zsh and fish."""
import re
import unittest

from test_reference import Completing

# zsh completes only on a terminal. This types a line and a tab into one, and prints each match.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "source ${(q)1}/setup"
zpty -r shell seen '*READY*'
zpty -w -n shell "$2"$'\t'
zpty -r shell seen '*FINISHED*'
zpty -d shell
print -r -- $seen
"""
SETUP = r"""
fpath=(${0:h} $fpath)
autoload -U compinit && compinit -u -D
compadd() {
    [[ ${@[1,(i)(-|--)]} == *-[OAD]\ * ]] && { builtin compadd "$@"; return }
    local -a matches
    builtin compadd -O matches "$@"
    (($#matches)) && printf '<<%s>>' $matches
    builtin compadd "$@"
}
finish() { print FINISHED }
zle -C try complete-word _main_complete
comppostfuncs=(finish)
bindkey '^I' try
print READY
"""


class Shells(Completing):
    def test_zsh(self):
        (self.top / "_shaderkiln").write_bytes(self.kiln("completion", "zsh").stdout)
        (self.top / "setup").write_text(SETUP)
        self.environment["TERM"] = "vt100"
        self.check_completion(lambda line: re.findall("<<(.+?)>>", self.run_program(
            "zsh", "-f", "-c", ZSH, "zsh", self.top, line, timeout=60).stdout.decode()))

    def test_fish(self):
        (self.top / "script").write_bytes(self.kiln("completion", "fish").stdout)
        self.environment["HOME"] = str(self.top)

        def complete(line):
            result = self.run_program("fish", "-c", "source $argv[1]; complete -C $argv[2]",
                                      self.top / "script", line)
            self.assertEqual(result.stderr, "")
            start = re.split("[ =]", line)[-1]
            words = [re.sub(r"^--\w+=|\t.*", "", row)
                     for row in result.stdout.decode().splitlines()]
            return [word for word in words if word.startswith(start)]
        self.check_completion(complete)


if __name__ == "__main__":
    unittest.main()
