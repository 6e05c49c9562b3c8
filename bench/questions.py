"""The suite on filtered lookups and `compare`."""

import subprocess
import threading
import time
import urllib.parse
import urllib.request

from data import THINNED, need
from harness import Run, output_of, race, ratio

MOST_PLAYED = "1. d3"  # in two thirds of the generated games
FILTERS = ['player("player167386")', "elo >= 1500 and seconds >= 180"]


def seconds_for(address: str, **parameters: str) -> float:
    start = time.perf_counter()
    with urllib.request.urlopen(f"{address}api/position?{urllib.parse.urlencode(parameters)}") as reply:
        reply.read()
    return time.perf_counter() - start


def ask_server() -> None:
    with subprocess.Popen("fendex serve million.db --port 0 -q".split(), stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        address = server.stdout.readline().strip()
        try:
            for where in FILTERS:
                queries = ["startpos", MOST_PLAYED]
                first, second = (seconds_for(address, q=query, where=where, limit="20") for query in queries)
                print(f"- the server, `{where}`: the start {first:.2f} s, and the next {second:.3f} s")
            slow = threading.Thread(target=seconds_for, args=[address], kwargs={"q": "startpos", "where": "check"})
            slow.start()
            time.sleep(0.1)
            print(f"- a lookup beside a slow one: {seconds_for(address, q='e4', limit='20'):.3f} s")
            if not slow.is_alive():
                raise SystemExit("the slow request ended first")
            slow.join()
        finally:
            server.terminate()


def questions(rounds: int) -> None:
    need("million.pgn.zst", "tenth.pgn.zst")
    build = Run(
        "`index` of a million games", "fendex index million.pgn.zst --max-ply 24 -o million.db --force", rounds=1
    )
    thin = Run("The same, thinned", f"fendex index million.pgn.zst {THINNED} -o thinned.db --force", rounds=1)
    lookups = [
        Run(f"`lookup {name} startpos --where '{each}'`", f"fendex lookup {name} startpos --where '{each}'")
        for name in ["million.db", "thinned.db"]
        for each in FILTERS
    ]
    index, compare = (
        Run(
            f"`{words.split()[0]}` of 300,000 others", f"fendex {words} tenth.pgn.zst --max-ply 24 -o out/a --threads 2"
        )
        for words in ["index", "compare million.db"]
    )
    race("Questions", [build, thin, *lookups, index, compare], rounds)
    ratio("compare / index", compare, index)
    ask_server()
    output_of("rm million.db thinned.db")
