name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    # A whole machine, because the real kubelets need cgroups and namespaces. It comes with conda.
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The test of an upgrade builds the previous release.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      # Only the programs. The nodes' file systems need their owners and devices, which this action cannot restore.
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: |
            ~/.cache/rekindle/actionlint-*
            ~/.cache/rekindle/helm-*
            ~/.cache/rekindle/kubernetes-*
            ~/.cache/rekindle/prometheus-*
          key: lab-ubuntu-24.04-${{ hashFiles('src/lab/install/**', 'test/rigs/install/**') }}
      - name: Run every suite, as root
        run: |
          sudo chown -R root: .
          sudo env PATH="$PATH" CI=true XDG_CACHE_HOME="$HOME/.cache" .ci/run
      # .ci/run passes over a suite that the machine cannot run.
      - name: Fail if a suite was left out
        run: |
          sudo env PATH="$PATH" npm run -s test:nodes -- --probe
          sudo env PATH="$PATH" npm run -s test:vm -- --probe
      # The last steps of the actions above read these as the runner's user.
      - name: Give the files back
        if: always()
        run: |
          mkdir -p "$HOME/.cache"
          sudo chown -R "$USER": . "$HOME/.cache"
