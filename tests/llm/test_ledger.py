import hashlib
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from llm.scripted_backend import use_script

from socsim.errors import SocsimError
from socsim.llm import Answer, Asker, Call, ModelSettings, Question, Request, Writing, key_index
from socsim.llm.ledger import Ledger, request_key

QUESTION = Question("Do you go?", ("yes", "no"))

RACER = """
import sys
from llm.scripted_backend import use_script
from socsim.llm import Asker, ModelSettings, Question

def wait_for_the_others(prompt, options):
    if len(sent) == 1:
        print("ready", flush=True)
        sys.stdin.readline()
    return [float(sys.argv[1]) if option == "yes" else 0.1 for option in options]

sent = use_script("race", wait_for_the_others)
questions = [Question("Do you go?", ("yes", "no"), situation=f"Day {day}.") for day in range(200)]
print([answer.probabilities for answer in Asker(ModelSettings("scripted/race")).ask(questions)])
"""


def test_processes_that_race_all_use_the_first_answer_stored(cache_folder, monkeypatch):
    tests = Path(__file__).parents[1]
    monkeypatch.setenv("PYTHONPATH", str(tests))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tests.parent}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, chance], **pipes) for chance in ("0.2", "0.5", "0.8")]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 3
    for racer in racers:
        print(file=racer.stdin, flush=True)
    outputs = {racer.communicate(timeout=60)[0] for racer in racers}
    assert [racer.returncode for racer in racers] == [0, 0, 0]
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("request_", "parts"),
    [
        (Request('So "n\u00e9"\n', ("a", "\u4e00")), ['So "n\u00e9"\n', ["a", "\u4e00"], None, None]),
        (Request("", (), "Hi", Writing(5, 0.7, 3, "{}")), ["", [], "Hi", [5, 0.7, 3, "{}"]]),
        (Request("a", (), "", Writing(5, 1, 3, stop=('"', "."))), ["a", [], "", [5, 1, 3, None, '"', "."]]),
    ],
)
def test_keys_stay_as_stored_runs_have_them(request_, parts):
    expected = hashlib.sha256(json.dumps(["m", "r", "p", *parts]).encode()).hexdigest()[:32]
    assert request_key("m", "r", "p", request_) == expected


def calls_saying(text, numbers):
    requests = [Request(str(number)) for number in numbers]
    return [Call(request_key("m", "r", "p", each), "m", "r", "p", each, Answer(text=text)) for each in requests]


def test_ledgers_that_take_turns_agree_through_packs_and_merges(monkeypatch):
    monkeypatch.setattr(key_index, "ROWS_PER_PACK", 7)
    ledgers, first = [Ledger(), Ledger(), Ledger()], {}
    for turn in range(30):
        calls = calls_saying(f"turn {turn}", range(3 * turn, 3 * turn + turn % 9))
        expected = [first.setdefault(call.key, call.answer) for call in calls]
        assert [call.answer for call in ledgers[turn % 3].store(calls)] == expected
    for ledger in [*ledgers, Ledger()]:
        assert ledger.find([call.key for call in calls_saying("", range(200))]) == first


def test_a_cache_with_no_packs_is_read_and_rows_that_were_deleted_are_stored_again(cache_folder, monkeypatch):
    monkeypatch.setattr(key_index, "ROWS_PER_PACK", 2)
    calls = calls_saying("new", range(4))
    cache_folder.mkdir()
    with closing(sqlite3.connect(Ledger().path, isolation_level=None)) as file:
        columns = "key primary key, model, revision, precision, prompt, continuations, answer"
        file.execute(f"create table answers ({columns})")
        old = json.dumps({"log_probabilities": [], "text": "old"})
        file.execute("insert into answers (key, answer) values (?, ?)", (calls[0].key, old))
        assert [call.answer.text for call in Ledger().store(calls)] == ["old", "new", "new", "new"]
        file.execute("delete from answers")
    Ledger().store(calls)
    assert Ledger().find([call.key for call in calls]) == {call.key: call.answer for call in calls}


def test_a_damaged_cache_is_named(cache_folder):
    sent = use_script("test", lambda prompt, options: (0.5, 0.5))
    cache_folder.mkdir()
    (cache_folder / "answers.sqlite").write_text("These words are not a database. " * 20)
    with pytest.raises(SocsimError, match=r"answers\.sqlite is damaged"):
        Asker(ModelSettings("scripted/test")).ask([QUESTION])
    assert not sent


def test_an_unwritable_cache_says_how_to_move_it(cache_folder):
    sent = use_script("test", lambda prompt, options: (0.5, 0.5))
    cache_folder.write_text("A file stands where the folder should be.")
    with pytest.raises(SocsimError, match="SOCSIM_CACHE"):
        Asker(ModelSettings("scripted/test")).ask([QUESTION])
    assert not sent
