"""Follows docs/tutorial.md word for word in the present folder. Flags are added wherever the study is run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"


def follow(data, *flags):
    shutil.copyfile(data / "surveys/gss_2018_attitudes.csv", "gss.csv")
    shutil.copyfile(data / "networks/facebook_combined.txt", "facebook_combined.txt")
    text, printed = PAGE.read_text(encoding="utf-8"), []
    for block in re.finditer(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if block[1] == "yaml":
            Path(re.findall(r"Save this as `(.+?)`", text[: block.start()])[-1]).write_text(block[2], encoding="utf-8")
        commands = [["-c", block[2]]] if block[1] == "python" else []
        for line in block[2].splitlines() if block[1] == "sh" else ():
            commands.append(["-m", *line.split(), *(flags if re.search("(run|compare) heat-pumps", line) else ())])
        for words in commands:
            done = subprocess.run([sys.executable, *words], capture_output=True, encoding="utf-8", check=False)
            assert done.returncode == 0, done.stderr
            printed.append(done.stdout + done.stderr)
    return printed
