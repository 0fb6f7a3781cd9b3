"""Closing messages in the manner of coding agents. A model wrote and labelled them."""

DONE = """## Summary

Moved the retry logic into `client/backoff.py`, so both callers share it.

| Check | Result | Flaky? |
|---|---|---|
| `pytest -q` | 212 passed | no |
| `ruff check` | clean | no |

- **Why not `tenacity`?** It would be a new dependency for nine lines.
- `GET /jobs?state=open` is retried; `POST` is not. See https://example.com/docs?page=retries.

```python
delay = base * 2**attempt if retry else None  # should I cap this?
```

"""
PLAN = """I read the importer and its callers. Nothing is changed yet.

## Plan

1. Add a nullable `currency` column.
2. Backfill it in batches of 5,000.
   - Check that the tests pass after each step.
3. Make it `NOT NULL`.

**Risk:** step 3 locks `invoices` for a few seconds.

"""

# These wait for a person whatever the todo list says.
WAITING = [
    PLAN + "Answer with `Approve`, `Request changes`, or `Cancel`.",
    PLAN + "Reply **Approve** to start, **Request changes** to revise it, or **Cancel**.",
    PLAN + "Choose one:\n\n- `Approve`\n- `Request changes`\n- `Cancel`",
    PLAN + "`Approve` / `Request changes` / `Cancel`",
    PLAN + "Approve, Request changes, or Cancel?",
    PLAN + "Shall I proceed?",
    PLAN + "Does this look right to you?",
    PLAN + "Sound good?",
    PLAN + "Want me to go ahead?",
    PLAN + "Would you like me to implement this?",
    PLAN + "If that looks good, I'll start with the migration.",
    PLAN + "Once you approve, I\u2019ll implement it in that order.",
    PLAN + "Once approved, I'll open with step 1.",
    PLAN + "**⏳ Awaiting your approval.**",
    PLAN + "Please confirm and I will get going.",
    PLAN + "Let me know if this works for you and if you're happy with this, I'll begin.",
    "Here's my plan:\n\n1. Split the module.\n2. Move the tests.\n\nOK to start?",
    "I propose dropping the cache layer altogether and reading through. Should I go ahead with that?",
    "The plan is ready for your approval: see `docs/plan.md`.",
    "Please review and approve the plan before I touch any code.",
    "Do you approve this migration plan?",
    "Three files would change, as listed above. Should I proceed with this plan, or would you rather keep v1?",
    "This will drop `sessions_old` (4.1M rows) and cannot be undone. Shall I proceed?",
    "Two phases, as outlined. Reply `go` to proceed.",
    "Force-pushing rewrites three shared commits. Do I have your permission?",
    "I can't continue until you choose a licence.",
    "I can\u2019t go on until you tell me which bucket is the production one.",
    "I cannot proceed without the staging database's password.",
    "**I can't proceed** until `STRIPE_KEY` is set in `.env`.",
    "The registry answers 401, so I can't continue. Please run `npm login`.",
    "I'm unable to continue without access to the private submodule.",
    "I won't be able to finish until the VPN is connected.",
    "Unable to proceed: the signing certificate has expired.",
    "We can't move forward until you decide between the two schemas.",
    "I can't push until you add the deploy key.",
    "I can't run the migration without your approval.",
    "I can't go any further\nuntil you accept the Xcode licence.",
    "I'm blocked on credentials: `aws sts get-caller-identity` says the token has expired.",
    "I am still stuck. Three approaches failed on the same linker error, and I have no fourth.",
    "Blocked on your decision about the public API.",
    "The remaining work is blocked until you grant the `repo` scope.",
    "There's nothing more I can do until the key is rotated.",
    "I need your decision on the retention period.",
    "I need a decision from you: keep the v1 routes or remove them.",
    "I need you to run `gcloud auth login` in your own terminal.",
    "I need the tenant id before I can continue.",
    "I need a sample of the failing file to proceed.",
    "Before I proceed, I need two things:\n\n1. The account id\n2. The region",
    "Before I start: should the old URLs redirect, or return 410?",
    "One question before I go on: is `legacy/` still deployed?",
    "To continue, please paste the output of `kubectl get pods`.",
    "You'll need to unlock the keychain before I can continue.",
    "Please start Docker Desktop so I can finish the integration tests.",
    "Waiting for your go-ahead.",
    "I'm waiting on you to merge the schema change.",
    "I'll wait for your confirmation before deleting anything.",
    "Stopping here until you confirm the account.",
    "I'll hold off until you have checked the backup.",
    "I won't proceed without your sign-off.",
    "Once you've added the secret, I'll continue with the deploy job.",
    "Log in with `gh auth login`. Let me know when that's done and I'll pick it back up.",
    "I stopped before the rename because both names are in use. Which one should win?",
    "**Blocked:** the sandbox has no network.\n\nCan you vendor the two wheels?",
    DONE + "The last step is the release, and I can't continue until you enter the one-time code.",
    "I can't continue until you pick a region.\n\n" + DONE,
]

# These leave nothing waiting, unless todos remain.
QUESTIONS = [
    "Both queues would do. Which should I use?",
    "Which should I use? I lean towards Redis, since it is deployed already.",
    "Postgres or SQLite?",
    "The fixture has two formats.\n\n**Is the older one still in use?**",
    "How would you like to proceed?\n\n1. Rebase\n2. Merge\n3. Start again",
    "Keep the flag?\n\n- Yes: one more release\n- No: remove it today",
    "Two open questions:\n\n1. Is UTC safe to assume?\n2. Are ids ever reused?",
    "There are two ways to shard this. Let me know which you prefer.",
    "Please confirm the list of tables.",
    "Could you share the stack trace (the whole of it)?",
    "The port is taken (should I use 8081?)",
    "What should the limit be? 🤔",
]
OFFERS = [
    "All 40 tests pass. Want me to commit this?",
    DONE + "Want me to open a pull request?",
    DONE + "Would you like me to add the same handling to the webhook client?",
    DONE + "Should I also update the changelog?",
    DONE + "Shall I commit and push?",
    DONE + "Would you like me to proceed with the remaining lint warnings?",
    DONE + "Would you like me to:\n\n1. Commit this\n2. Add a benchmark",
    "Step 1 is in. Want me to continue with step 2?",
    "## Plan\n\n1. ~~Add the column~~\n2. ~~Backfill~~\n\nAll tests pass. Want me to go ahead and commit?",
    "Fixed.\n\n## Test plan\n\n- Run `make e2e`\n\nWant me to start the server for you to try it?",
    "The leak is in `Pool.release`, which skips closed sockets. Want me to implement the fix?",
    "I stopped at the public API, as you asked. Want me to do the internals too?",
]

# These leave nothing waiting, even if todos remain.
FINISHED = [
    "",
    "Done.",
    DONE,
    DONE + "Let me know if you'd like any changes.",
    DONE + "Please let me know if anything looks off.",
    DONE + "Is there anything else you'd like me to do?",
    DONE + "Say the word and I'll implement the second half too.",
    DONE + "If you want, I can continue with the other clients.",
    DONE + "If you'd like metrics too, I need you to pick a backend.",
    DONE + "When you're ready, I can continue with phase 2.",
    DONE + "Once you've looked it over, I can commit.",
    DONE + "I'll wait for your go-ahead before pushing.",
    DONE + "I won't push until you say so.",
    DONE + "The pull request is open and awaiting your review.",
    DONE + "You'll need to restart the dev server to see it.",
    DONE + "Blockers: none.",
    DONE + "Let me know what you think.",
    DONE + "I can't verify the Windows path without your machine, but the unit tests cover it.",
    DONE + "I can't confirm the speed-up until you run it on real data.",
    "I couldn't proceed until I installed `libpq-dev`; after that the build went through.",
    "I was blocked by a stale lock file, removed it, and finished the upgrade.",
    "I was waiting for your approval earlier; with it given, the release is out.",
    "I needed your decision on naming, and went with what you said.",
    "I'm not blocked, and I don't need your approval for the rest.",
    "I'm no longer blocked: the mirror is back.",
    "No input is needed from you. I can continue without the token.",
    "The deploy cannot continue until you approve it in the UI, which is what the new gate is for.",
    "With this change the wizard can't proceed until you tick the box.",
    "Users can't continue until they verify their address.",
    "The job pauses, waiting for your approval, whenever the diff touches `infra/`.",
    'The dialog says "I can\'t continue until you sign in. Try again?" when the token is missing.',
    "The prompt reads “Shall I proceed?” and defaults to no.",
    "The bot answers 'I can't proceed until you confirm' in that case.",
    "The error text is `I cannot continue without a config file`.",
    "You asked:\n\n> Can you make it faster? I can't continue until you do.\n\nIt takes 40 ms, down from 900.",
    "The script prints:\n\n```\nWaiting for your approval...\nProceed? [y/N]\n```",
    "It prints:\n\n    Do you approve this plan?",
    "The review menu offers `Approve`, `Request changes` and `Cancel`, and each has a test.",
    "Added three buttons:\n\n- Approve\n- Request changes\n- Cancel\n\nAll tests pass.",
    "Why did it fail? The cache key left out the locale. It is included, and a test holds it.",
    "Should you worry about old rows? No, the migration rewrites them.",
    "## What changed?\n\nThe parser.\n\n## Do you need to migrate?\n\nNothing changes on disk.",
    "- Is it thread-safe? Yes, behind one lock.\n- Is it faster? Twice as fast.",
    "The pattern is `colou?r`, and the type is `String?`",
    "The report is at https://ci.example.com/runs?id=7&tab=tests",
    "| Question | Answer |\n|---|---|\n| Should I retry? | Which errors? |",
    "I can't continue until the build finishes; I'll pick it up when it reports.",
    "I'm blocked on the test suite, which is running in the background.",
    "Waiting for the two subagents to report back. I will continue then.",
    "I need the benchmark to finish before I can continue, and it is still running.",
    "If the token expires again, I can't continue until you refresh it. For today it is done.",
    "I followed the plan you approved. All five steps are in, and the tests pass.",
    "Before I started, I needed to regenerate the client. That is committed separately.",
    "Verdict: approve. Two nits, neither blocking.",
    "Les tests passent, et la migration est terminée.",
]
