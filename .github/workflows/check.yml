name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --shm-size 8g
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: GTEST_FILTER='*' contrib/check
