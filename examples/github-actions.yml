# Runs Muse on a pull request that gets the label `muse`. Copy it to .github/workflows/, and see docs/unattended.md.
name: Muse

on:
  pull_request:
    types: [labeled]

permissions:
  contents: read
  checks: read
  statuses: read
  pull-requests: write

jobs:
  muse:
    # Not for forks: the agent runs the pull request's code beside this job's secrets.
    if: github.event.label.name == 'muse' && github.event.pull_request.head.repo.full_name == github.repository
    # A runner on which Muse Code is installed and signed in.
    runs-on: [self-hosted, linux]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.head_ref }}
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install muse-exporter from its repository
        env:
          # A repository variable, such as git+https://HOST/OWNER/muse-exporter@COMMIT
          SOURCE: ${{ vars.MUSE_EXPORTER_SOURCE }}
        run: |
          python -m venv "$RUNNER_TEMP/muse-exporter"
          "$RUNNER_TEMP/muse-exporter/bin/pip" install "${SOURCE:?set the variable MUSE_EXPORTER_SOURCE}"

      - name: Run Muse
        env:
          GITHUB_TOKEN: ${{ github.token }}
          MUSE_EXPORTER_NOTIFY: ${{ secrets.MUSE_EXPORTER_NOTIFY || 'none' }}
        # With `exec`, a cancellation's signal reaches muse-exporter and not only the shell.
        run: |
          exec "$RUNNER_TEMP/muse-exporter/bin/muse-exporter" run \
            --fail-when-blocked 2m --github-repo "$GITHUB_REPOSITORY" --github-comment \
            -- muse exec "Run the tests, and explain each failure."
