name: Propose a price table
on:
  schedule:
    - cron: "17 3 1 * *"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
jobs:
  propose:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - run: ./dev prices > "$RUNNER_TEMP/review.md"
      - run: cargo test --locked --test library tables
      - name: Open a pull request with the lists to review
        run: |
          day="$(date -u +%F)"
          git switch --create "prices-$day"
          git add pricing-data
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Add the price table of $day"
          git push origin HEAD
          head -c 60000 "$RUNNER_TEMP/review.md" | gh pr create --title "Add the price table of $day" --body-file -
