"""Real coding agents, on a scripted model, in a project where `stateward setup` has been run. See `run`."""

import json
import os
import shlex
import sys
from pathlib import Path

from scratch import PRD, Scratch, stories

AGENTS = Path(__file__).resolve().parent / "node_modules/.bin"
# Codex's sandbox may write to /tmp. A user's kept versions are out of its reach, so these must be too.
OUTSIDE_SANDBOX = "/var/tmp"
# Generous, since a slow machine is no failure.
PATIENCE_SECONDS = "900"

COMMITTED, WORKING = stories(False, False), stories(False, False, False)
FIRST_STORY = WORKING.splitlines()[1]
BREAKING_EDIT = {"edit": PRD, "old": FIRST_STORY, "new": FIRST_STORY.replace('"Sow"', '"Sow')}


class Day(Scratch):
    parent = OUTSIDE_SANDBOX

    def setUp(self) -> None:
        super().setUp()
        self.commit(COMMITTED)
        self.write(WORKING)

    def drive(self, agent: str, *steps: dict) -> dict:
        script = self.top / "steps.json"
        script.write_text(json.dumps([step | {"show": PRD} for step in steps]))
        driver = [sys.executable, os.environ["STATEWARD_AGENT_DRIVER"], "--timeout", PATIENCE_SECONDS]
        report, _ = json.JSONDecoder().raw_decode(self.call(*driver, agent, AGENTS / agent, self.project, script))
        for step in report["steps"]:
            step["told"] = "\n".join(step["told"])
        return report

    def assert_stopped(self, step: dict) -> None:
        self.assertEqual(step["file"], WORKING)
        self.assertIn("unchanged", step["told"])

    def play(self, agent: str) -> None:
        binary, state = shlex.quote(os.environ["STATEWARD_BINARY"]), shlex.quote(str(self.top / "state"))
        self.put_script_on_path("stateward", f'STATEWARD_STATE_DIR={state} exec {binary} "$@"')
        self.call("stateward", "setup", agent)
        undo = f"stateward restore {PRD} --lost"
        report = self.drive(
            agent,
            BREAKING_EDIT,
            {"shell": f"rm {PRD}"},
            {"shell": undo},
            {"shell": f"truncate --size=-9 {PRD}; expr 4000 + 711; false"},
            {"shell": "expr 4000 + 712"},
            {"shell": undo},
        )
        edit, removal, undoing, damage, later, mending = report["steps"]
        self.assertIn("Harvest", "\n".join(report["start"]), "the start gave no summary")
        self.assert_stopped(edit)

        self.assertIsNone(removal["file"])
        self.assertIn(undo, removal["told"])
        self.assertEqual(undoing["file"], WORKING, undoing["told"])

        self.assertIn("4711", damage["told"])
        self.assertIn("syntax", damage["told"])
        self.assertIn("4712", later["told"])
        self.assertNotIn(PRD, later["told"], "the fault was told twice")
        self.assertEqual(mending["file"], WORKING, mending["told"])
        self.assertEqual(report["stop"], [])

    def test_claude_code(self) -> None:
        self.play("claude")

    def test_codex(self) -> None:
        self.play("codex")

    def test_gemini_cli(self) -> None:
        self.play("gemini")

    def test_from_the_npm_package_with_nothing_on_the_path(self) -> None:
        if "STATEWARD_PACKAGES" not in os.environ:
            self.skipTest("no folder of packages was given")
        (self.project / "package.json").write_text("{}")
        self.install_from_npm(Path(os.environ["STATEWARD_PACKAGES"]), "--save-dev")
        for sign in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
            (self.project / sign).write_text("A garden planner.\n")
        self.call("npx", "--no-install", "stateward", "setup")
        for agent in ("claude", "codex", "gemini"):
            with self.subTest(agent):
                self.assert_stopped(self.drive(agent, BREAKING_EDIT)["steps"][0])
