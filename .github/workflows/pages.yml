# Publishes the course to GitHub Pages. docs/teaching.md says how to turn it on in a fork.
name: Publish the course

on:
  workflow_dispatch:
    inputs:
      lessons:
        description: Lessons' ids or files, separated by spaces. Leave it empty for the whole course.
        default: ""

permissions:
  contents: read

# One run at a time, and none is stopped halfway.
concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install .
      - name: Compute the site
        env:
          LESSONS: ${{ inputs.lessons }}
        run: |
          read -ra lessons <<< "$LESSONS"
          dessandbox publish --out site "${lessons[@]}"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
