"""A Delta table's files are those of its latest version. What they hold does not matter here."""

import json
import os

from support import E4, KINGS, ROOK, Case, lines


class Delta(Case):
    def commit(self, version, *actions):
        texts = (json.dumps(action, ensure_ascii=False) for action in actions)
        self.write(f"t/_delta_log/{version:020}.json", lines('{"commitInfo":{"operation":"add"}}', *texts))

    def setUp(self):
        super().setUp()
        for name, fen in [("old", E4), ("event=a%2Fb é/new", ROOK), ("kept", KINGS), ("unfinished", E4)]:
            self.write(f"t/{name}", fen)
        self.commit(0, {"add": {"path": "old", "deletionVector": None}}, {"add": {"path": "kept"}})
        added = {"path": "event=a%252Fb%20é/new", "stats": json.dumps({"remove": {"path": "kept"}})}
        self.commit(1, {"add": added}, {"remove": {"path": "old"}})
        self.write(f"t/_delta_log/{1:020}.checkpoint.parquet", "PAR1")

    def test_only_the_current_files_are_read(self):
        for folder in ["t", "t/", "."]:
            self.assertEqual(self.run_fendex("canon", folder).out, lines(ROOK, KINGS))
        self.commit(2, {"add": {"path": "old"}})
        self.assertEqual(self.run_fendex("canon", "t").out, lines(ROOK, KINGS, E4))
        os.remove("t/old")
        self.refused("canon", "t", saying="t/old: No such file")

    def test_what_the_files_alone_cannot_tell_stops(self):
        self.commit(2, {"add": {"path": "kept", "deletionVector": {"cardinality": 1}}}, {"remove": {"path": "kept"}})
        self.refused("canon", "t", saying="deletion vectors")
        self.commit(2, {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}})
        self.refused("canon", "t", saying="other names")
        self.commit(2)
        os.remove(f"t/_delta_log/{0:020}.json")
        self.refused("canon", "t", saying="no longer has all its commits")
