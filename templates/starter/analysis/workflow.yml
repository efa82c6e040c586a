# Rebuilds the analysis each month, says what moved in the run's summary, and keeps reports/ as an artifact.
# Set the repository variable FITSHEET_SOURCE (Settings > Secrets and variables > Actions) to what pip should
# install, such as git+https://HOST/PATH/fitsheet@TAG
#
# Keep the repository private. The logs, summaries and artifacts of a public one are public too. They hold your
# estimates, and the reports can hold rows of your data.
name: Analysis

on:
  schedule:
    - cron: "17 6 3 * *"  # 06:17 UTC on the third of each month
  workflow_dispatch:

permissions:
  contents: read
  actions: read  # to fetch the last run's reports

concurrency: analysis-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        env:
          SOURCE: ${{ vars.FITSHEET_SOURCE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 pandoc
          pip install "${SOURCE:?Set the repository variable FITSHEET_SOURCE}"

      # The build reads data/ as it was last committed, so commit each month's file before the run.
      # If the data may not be in git, add /data/ to .gitignore and fetch the file in a step here:
      #
      # - name: Fetch the data
      #   env:
      #     DATA_URL: ${{ secrets.DATA_URL }}
      #   run: curl --fail --silent --show-error --location --create-dirs --output data/FILE "$DATA_URL"

      # A model that fails its `require` fails the run, and only a successful run is compared with later.
      - name: Build
        run: fitsheet build --format html,pdf,docx,csv
      - name: Say what moved
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          last=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_REF_NAME" --status success \
            --limit 1 --json databaseId --jq '.[].databaseId')
          if [ -z "$last" ]; then
            echo "No earlier run succeeded, so there is nothing to compare with." >> "$GITHUB_STEP_SUMMARY"
          elif gh run download "$last" --name reports --dir "$RUNNER_TEMP/previous"; then
            fitsheet diff "$RUNNER_TEMP/previous" reports >> "$GITHUB_STEP_SUMMARY"
          else
            echo "Nothing was compared: the reports of run $last could not be fetched, and may have expired." \
              >> "$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: reports
          path: reports
          if-no-files-found: error
          retention-days: 90  # This must outlast the gap between runs. The repository's settings may cap it.
